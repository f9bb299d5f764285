"""The learned judge: it proposes clusterings of a sample, weighs the evidence, and ranks them."""
