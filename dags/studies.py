"""An Airflow DAG for each study."""

from pathlib import Path

from skewlab.orchestration.studies import study_dags

globals().update({dag.dag_id: dag for dag in study_dags(Path(__file__).parent)})
