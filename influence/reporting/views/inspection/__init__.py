"""Views of sampling plans and their verdicts."""
