"""From results to the plain records that `report` shows. Nothing here loads until one is shown."""
