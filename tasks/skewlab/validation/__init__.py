"""Great Expectations suites, their checks and their Data Docs."""

import os

os.environ["GX_ANALYTICS_ENABLED"] = "false"
