"""Run the stages: reuse what is stored, and spread the rest over processes and machines."""
