"""For each library, functions that set up a job and return the trial to time."""
