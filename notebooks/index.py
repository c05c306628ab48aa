# %% tags=["parameters"]
folder = "results"
studies = None  # the names of the studies to show; by default all that have a report
page = "index.html"  # where this page is written, so that its links lead the right way

# %%
from shaftwise.reports.blocks import show
from shaftwise.reports.pages import index

show(index.overview(folder, studies, page=page))
