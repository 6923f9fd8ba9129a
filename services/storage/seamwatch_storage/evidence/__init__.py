"""A marked-up picture and a clip for each alarm."""
