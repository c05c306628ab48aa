"""The feature sets that a study can name."""

from typing import Annotated

from pydantic import SerializeAsAny

from shaftwise.features.feature_set import FeatureSet
from shaftwise.settings import named_settings

FEATURE_SETS = {
    "bearing": "shaftwise.features.bearing:BearingFeatures",
    "envelope_peaks": "shaftwise.features.envelope_peaks:EnvelopePeakFeatures",
    "gear": "shaftwise.features.gear:GearFeatures",
    "signature": "shaftwise.features.signature:SignatureFeatures",
    "spectrum": "shaftwise.features.spectrum:SpectrumFeatures",
    "statistics": "shaftwise.features.statistics:StatisticsFeatures",
}

FeatureSets = Annotated[dict[str, SerializeAsAny[FeatureSet]], named_settings(FEATURE_SETS)]
