"""OPC UA and Modbus TCP, as a client of the API."""
