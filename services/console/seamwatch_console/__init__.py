"""The operators' web page, as a client of the API."""
