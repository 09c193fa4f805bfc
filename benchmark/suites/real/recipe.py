"""What real-1 is, and whose data it rests on."""

from benchmark.suites.suite import Build, Contents, Recipe


class Real1(Recipe):
    name = "real-1"
    summary = "Real radar, rain gauges and station forecasts, with natural faults and injected ones."
    limits = (
        "No case has every kind of source, and a radar case has one radar.",
        "The truth is public, so the test split is hidden on trust, and a language model may have read some of it.",
        "No file records when it arrived, so every time of arrival is assumed.",
        "The MRMS storms were chosen for extreme rain, and the shipped nowcast was chosen between two fits on them.",
        "The T2 tools were developed on the six station cases, though no number in them was fitted there.",
        "The flags of Amsterdam's gauges come from an algorithm, and are weak labels.",
        "Injected faults, bulletins, notices and T0's questions are the benchmark's own.",
    )
    credits = (
        "MRMS storms: NOAA, as cropped by Zhang et al. (2023), Skilful nowcasting of extreme precipitation with "
        "NowcastNet, Nature 619. CC0.",
        "Belgian storm: Royal Meteorological Institute of Belgium, through pysteps-data. No terms are stated.",
        "Brisbane, for training: Australian Bureau of Meteorology, through pysteps-data. No terms are stated.",
        "Gothenburg: SMHI and the city of Gothenburg; Andersson et al. (2022), OpenMRG, "
        "doi 10.5281/zenodo.6673750. CC BY-SA 4.0.",
        "RADOLAN-YW: Deutscher Wetterdienst, through pycomlink. BSD-3-Clause.",
        "Amsterdam: citizens' gauges and flags of de Vos et al. (2019), Geophysical Research Letters 46, and KNMI's "
        "gauge-adjusted radar, through OpenSense. BSD-3-Clause.",
        "Pacific Northwest: University of Washington's ensemble, in the R package ensembleBMA, under its licence.",
        "Frankfurt: ECMWF and SYNOP, in the R package isodistrreg, under its licence.",
        "Magdeburg: ECMWF, in the R package ensAR, under its licence.",
        "Innsbruck: NOAA's GEFS reforecast and SYNOP, in the R package ensemblepp, under its licence.",
        "US cities: National Weather Service forecasts, collected in speegled/weather_forecasts, under its terms.",
    )

    def contents(self, build: Build) -> Contents:
        from benchmark.suites.real.building import contents_of

        return contents_of(build)
