"""Great Expectations suites, their checks and their Data Docs."""

from skewlab.base.validating import quiet_great_expectations

quiet_great_expectations()
