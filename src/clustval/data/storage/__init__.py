"""Each way of holding rows, with its operations, behind the interface `base.Storage`."""
