"""How state is declared, encoded and stored."""
