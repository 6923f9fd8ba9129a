"""What is learnt of a camera's picture: where material flows, what is fixed, and what has come to stand in the flow."""
