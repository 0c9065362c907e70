"""What a user does. Each action is a function from one study to the next."""
