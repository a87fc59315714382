"""The sections of a report. `sections.py` and `sampling_plans.py` list them."""
