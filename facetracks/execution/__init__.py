"""Run the stages: decide what is already stored, and spread the rest over processes and machines."""
