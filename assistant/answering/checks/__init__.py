"""The checks that the verifier runs. Each returns a reason for refusing, or None."""
