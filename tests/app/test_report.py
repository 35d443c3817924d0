"""`hypercol report` and `hypercol new`: from a folder of pictures to a page in a browser."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

from support.program import ROOT, TIMEOUT, ProgramTest, snapshot, write_lca

SECTIONS = [
    "dictionary",
    "reconstruction",
    "energy",
    "convergence",
    "sparsity",
    "layers",
    "network",
    "time",
]
HOSTILE = "<img src=x onerror='a'>&amp;é"
TIMERS = "object,type,seconds,waiting_seconds,gflop\n"
BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")

# Is added to a copy of the page, to tell what the browser has made of it.
INSPECTION = """<script>onload = () => { document.body.textContent = JSON.stringify({
    broken: [...document.images].filter(image => !image.naturalWidth).length,
    images: document.images.length,
    charts: [...document.querySelectorAll("polyline")].filter(l => l.getBBox().width > 99).length,
    cut: [...document.querySelectorAll("#network text")].filter(text => {
        const box = text.getBBox(), width = text.ownerSVGElement.viewBox.baseVal.width;
        return box.x < 0 || box.x + box.width > width; }).length,
    overflows: document.documentElement.scrollWidth > innerWidth,
}); }</script>"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data.strip())

    def values(self, attribute, tag=None):
        return [a[attribute] for name, a in self.tags if attribute in a and tag in (None, name)]


class ReportTest(ProgramTest):
    def report(self, folder="output"):
        self.succeed(f'report "{folder}" -o page.html')
        return Page(self.folder / "page.html")


class Report(ReportTest):
    def run_lca(self, flags=""):
        write_lca(self)
        self.succeed(f"-p lca.params -t 1 {flags}")

    def test_names_and_paths_stay_text_and_nothing_is_fetched(self):
        self.run_lca(f'-o "{HOSTILE}"')
        self.write("last/timers.txt", f"{TIMERS}row {HOSTILE},,1,0,0\n")
        self.write(f"{HOSTILE}/Error.pvp", "damaged, so that its path is in a message")
        page = self.report(HOSTILE)
        assert page.values("id", "section") == SECTIONS
        for name in ("", "row "):
            assert name + HOSTILE in page.texts
        assert "problem" in page.values("class")
        assert "Input and Recon" in page.texts
        assert page.values("onerror") == []
        assert {source[:22] for source in page.values("src")} == {"data:image/png;base64,"}
        assert {link[0] for link in page.values("href")} == {"#"}

    def test_a_run_in_the_middle_of_writing(self):
        self.run_lca()
        for path in (self.folder / "output").iterdir():
            if path.suffix in (".pvp", ".txt"):
                path.write_bytes(path.read_bytes()[:-5])
        (self.folder / "last/timers.txt").unlink()
        page = self.report()
        assert page.values("id", "section") == SECTIONS
        assert "problem" not in page.values("class")
        assert page.values("alt")[:4] == ["t = 30", "t = 0", "t = 10", "t = 20"]

    def test_a_long_run_shows_where_the_energy_settles(self):
        self.run_lca()
        lines = "".join(f"{t}, 0, {9000 if t % 10 else 5}\n" for t in range(1, 101))
        for element in range(2):
            self.write(f"output/Energy_batchElement_{element}.txt", "time,index,energy\n" + lines)
        page = self.report()
        settled, latest = (line.split() for line in page.values("points", "polyline")[:2])
        assert (len(settled), len(latest)) == (10, 30)
        assert len({point.split(",")[1] for point in settled}) == 1

    def test_a_damaged_file_costs_only_its_figure(self):
        self.run_lca()
        self.write("output/Recon.pvp", "nonsense" * 20)
        page = self.report()
        assert any("Recon.pvp is not a PVP file" in text for text in page.texts)
        assert "t = 40" in page.values("alt")
        self.refuse("report .", "pv.params")

    def test_where_the_time_went(self):
        self.run_lca()
        rows = 'output,,1,0,0\n"a, ""b""",HyPerConn,3,0.5,12\n'
        self.write("last/timers.txt", TIMERS + rows)
        cells = "|".join(filter(None, self.report().texts))
        assert 'a, "b"|HyPerConn|3.000|75.0%|0.500|4.0|output|1.000|25.0%' in cells
        self.write("last/timers.txt", "V1: total time in layer update\n" + rows)
        assert "time" not in self.report().values("id", "section")

    def test_checkpoints_that_cannot_be_listed_are_not_called_absent(self):
        self.run_lca("--set column.checkpointWrite=true --set column.checkpointWriteDir=saved")
        shutil.rmtree(self.folder / "saved")
        (self.folder / "saved").symlink_to("saved")
        text = " ".join(self.report().texts)
        assert "cannot list ./saved" in text
        assert "none has been found" not in text

    def test_in_chromium(self):
        if not BROWSER:
            self.skipTest("Chromium is not installed")
        self.run_lca()
        images = len(self.report().values("src"))
        copy = self.write("copy.html", (self.folder / "page.html").read_text() + INSPECTION)
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
        shown = subprocess.run(
            [BROWSER, *flags.split(), f"--user-data-dir={self.folder / 'profile'}", copy.as_uri()],
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=True,
        ).stdout
        found = json.loads(re.search(r"<body>(.*)</body>", shown)[1])
        assert found == {"broken": 0, "images": images, "charts": 3, "cut": 0, "overflows": False}


class New(ReportTest):
    def test_from_mixed_pictures_to_a_report(self):
        self.write("été 1/a b.PNG", (ROOT / "sandbox/photos/cat0.png").read_bytes())
        self.write("été 1/deep/small é.pgm", b"P5 2 3 255\n" + bytes(range(0, 240, 40)))
        self.write("été 1/stripes.pgm", b"P5 1024 256 255\n" + b"\0\xff" * (512 * 256))
        self.write("été 1/broken.jpg", "no picture")
        self.write("été 1/notes.txt", "no picture")
        said = self.succeed("new lca --images 'été 1' 'my run'")
        for words in ("broken.jpg", "3 of 4", "cd 'my run'"):
            assert words in said
        project = self.folder / "my run"
        listed = (project / "photos.txt").read_text(encoding="utf-8").splitlines()
        sizes = {name[12:]: tuple((project / name).read_bytes()[16:24]) for name in listed}
        assert {name: (size[2] * 256 + size[3], size[7]) for name, size in sizes.items()} == {
            "a b.png": (128, 128),
            "small é.png": (128, 192),
            "stripes.png": (256, 128),
        }
        self.succeed("-p lca.params -t 1 --set column.stopTime=130", folder=project)
        assert "energy" in self.report("my run/output").values("id", "section")
        before = snapshot(project)
        self.refuse("new lca --images 'été 1' 'my run'", "exists already")
        self.assert_same_files(snapshot(project), before)

    def test_a_failure_leaves_no_project(self):
        self.write("texts/a.txt", "text")
        self.write("broken/a.png", "text")
        for folder, words in {
            "absent": "not a folder",
            "texts": "no PNG",
            "broken": "none",
        }.items():
            self.refuse(f"new lca --images {folder} project", words)
            assert not (self.folder / "project").exists()

    def test_cosmoflow_brings_its_data_and_learns(self):
        self.succeed("new cosmoflow .")
        self.succeed("-p small.params -t 1 --set Trainer.maxEpochs=1")
        self.succeed("-p infer.params -t 1 --set column.stopTime=1")
        last = (self.folder / "output/validation.csv").read_text().split(",")[-1]
        assert float(last) < 0.45  # guessing the mean gives 0.5
        assert f"The latest in validation: {float(last):.4g}." in self.report().texts
