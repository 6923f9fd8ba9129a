"""What each command does. `main` imports one only when it is run."""
