"""The tracks: each turns a question and its evidence into candidate answers, with their doubts. None refuses."""
