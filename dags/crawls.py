"""An Airflow DAG for each site."""

from pathlib import Path

from skewlab.orchestration.crawls import crawl_dags

globals().update({dag.dag_id: dag for dag in crawl_dags(Path(__file__).parent)})
