"""The dashboard: `evimart dashboard DIR`, or `streamlit run dashboards/app.py -- DIR`."""

import sys
from pathlib import Path

import streamlit as st

from evimart.dashboard.server import build_app_options

app = st.App("main.py", **build_app_options(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
