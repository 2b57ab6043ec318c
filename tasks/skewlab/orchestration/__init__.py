"""Airflow: DAGs rendered from the DVC graph, the steps that their tasks run, and a ready server."""
