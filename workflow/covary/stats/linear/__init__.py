"""What linear regression needs besides the least-squares fit."""
