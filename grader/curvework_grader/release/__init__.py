"""From proven notebooks to students: the kit, its site, and nbgrader's exchange."""
