# %% tags=["parameters"]
folder = "results/gear_rig"  # the study's results
condition = "speed"
value = "1000"
indicators = None  # feature columns to plot; by default those that best tell the classes apart
shaft = None  # the shaft to average over; by default that of the study's gear features
page = "report.html"  # where this page is written, so that its links lead the right way

# %%
from shaftwise.evaluation.results import StudyResults
from shaftwise.reports.blocks import show
from shaftwise.reports.pages import data, examples, features, mistakes, scores, verdicts
from shaftwise.reports.pages.condition import chosen, opening
from shaftwise.reports.site import navigation

results = StudyResults(folder)
condition, value = chosen(results, condition, value)
show(navigation(results, page=page, here=(condition, value)))
show(opening(results, condition, value))

# %%
show(examples.signals(results, {condition: value}, shaft=shaft))
show(features.indicators(results, {condition: value}, names=indicators))

# %%
show(scores.scores(results, f"{condition}={value}"))
show(mistakes.misjudged(results, {condition: value}))
show(verdicts.verdicts(results, {condition: value}))

# %%
show(data.quality(results, {condition: value}))
show(data.left_out(results))
