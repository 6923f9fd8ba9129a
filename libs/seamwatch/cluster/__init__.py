"""What the services share to run on Kafka. Only `service` modules and the CLI import it."""
