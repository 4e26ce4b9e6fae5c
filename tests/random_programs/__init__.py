"""Random well-typed programs, each said once in Millrace and once in Python, for program_differential.py."""
