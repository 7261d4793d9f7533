"""What is kept under the output folder: stored stages, the record of the run, and the user's corrections."""
