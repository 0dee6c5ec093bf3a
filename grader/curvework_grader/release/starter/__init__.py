"""What start.py does on a student's computer. It is copied into the kit, and uses only the standard library."""
