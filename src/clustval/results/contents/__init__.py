"""What each result holds and works out. Its display reads this, and the result joins the two."""
