"""The generator of random loop nests. random_nests.py is its command line."""
