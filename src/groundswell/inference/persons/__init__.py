"""How strongly each person passes things on, and takes them up."""
