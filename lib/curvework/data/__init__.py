"""The data sets that ship with the course, and the random draws that give each student their own."""
