"""What the commands, the routes and the alerts ask of the database."""
