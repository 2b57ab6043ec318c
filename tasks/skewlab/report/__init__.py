"""Tables, plots and pages. Nothing here is imported by a stage that trains."""
