"""The web page in a browser, on a desktop and on a phone."""

import csv
import itertools
import json
import os
import re
import shutil
import signal
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from csdg_allennlp.formats.reading import read_sentences
from tests.support import free_port
from tests.test_web import serving, wait_for

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium's driver")
LONG = "今天上午我们和老师一起去了公园，" * 10 + "大家都很高兴。"
NUMBER = r"[> ][01]?\.\d\d<"


class Page:
    def __init__(self, browser, downloads):
        self.browser, self.downloads, self.script = browser, downloads, browser.execute_script

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def paste(self, text):
        paste = "box = text; box.value = arguments[0];"
        self.script(paste + "box.dispatchEvent(new Event('input', {bubbles: true}))", text)

    def settled(self):
        wait_for(lambda: self.one("#parse").get_attribute("aria-disabled") == "false")
        return self.one("#status").text

    def parse(self, text):
        self.paste(text)
        self.one("#parse").click()
        return self.settled()

    def words(self):
        return [button.text for button in self.all(".words button")]

    def download(self, button, name):
        (self.downloads / name).unlink(missing_ok=True)
        button.click()
        wait_for(
            lambda: (self.downloads / name).exists() and (self.downloads / name).stat().st_size
        )
        return self.downloads / name

    def table(self, name):
        path = self.download(self.one(f"[data-output={name}]"), f"{name}.csv")
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    def box(self, element):
        return self.script("return arguments[0].getBoundingClientRect().toJSON()", element)


@contextmanager
def browsing(downloads, language, phone):
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += f" disable-component-update disable-sync window-size=1280,900 accept-lang={language}"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    prefs = {"download.default_directory": str(downloads)}
    prefs["profile.default_content_setting_values.automatic_downloads"] = 1
    options.add_experimental_option("prefs", prefs)
    if phone:
        metrics = {"width": 390, "height": 844, "pixelRatio": 2, "touch": True}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        yield Page(browser, downloads)


@pytest.fixture(scope="module")
def url():
    with serving(free_port()) as (_, client):
        yield str(client.base_url)


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("downloads"), "en", phone=False) as page:
        yield page


@pytest.fixture
def page(desktop, url):
    return opened(desktop, url)


@pytest.fixture(scope="module")
def chinese_phone(tmp_path_factory):
    with browsing(tmp_path_factory.mktemp("downloads"), "zh-CN", phone=True) as page:
        yield page


@pytest.fixture
def phone(chinese_phone, url):
    return opened(chinese_phone, url)


def opened(page, url):
    page.browser.get(url + "/openapi.json")  # the same storage, and no script to fill it again
    page.script("sessionStorage.clear()")
    page.browser.get(url)
    return page


def test_graphs_frames_and_entities_are_shown_with_text_as_text(page, url):
    assert page.parse("李明用锅熬小米。<img src=x onerror=alert(1)>") == "2 sentences"
    first, second = page.all("figure")
    assert first.text.startswith("1. 李明用锅熬小米。") and "2. <img src=x" in second.text
    assert page.one(".events tbody tr").text.split()[:4] == ["李明", "熬", "小米", "yes"]
    assert page.one("mark").text.split() == ["李明", "human"] and not page.all("img")
    assert page.browser.switch_to.active_element == page.one("#parse")
    assert page.one("#key").location["y"] < first.location["y"]
    loaded = page.script("return performance.getEntriesByType('resource').map(one => one.name)")
    assert all(name.startswith(url) for name in loaded)
    page.one("summary").click()
    assert page.one("details tbody tr").text.split()[:3] == ["熬", "Agt", "李明"]
    page.browser.save_screenshot(page.downloads / "desktop.png")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("小 猫 在 院子里 睡 了 。", "小 猫 在 院子里 睡 了 。"),
        ("他昨天去北\n京了。", "他 昨天 去 北京 了 。"),
    ],
)
def test_given_words_and_wrapped_lines_are_suggested_and_kept(page, text, words):
    assert not page.one("#hint").is_displayed()
    page.paste(text)
    page.one("#accept").click()
    page.settled()
    assert page.words() == words.split() and not page.one("#hint").is_displayed()
    page.browser.refresh()
    assert page.one("#text").get_property("value") == text and len(page.all(":checked")) == 1


def test_terms_explain_themselves_to_mouse_and_keyboard(page):
    page.parse("李明用锅熬小米。")
    tips = set()
    for _ in range(25):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        tips.add(page.one("#tip").text.split(":")[0])
    assert {"NN · Common noun", "human · A person", "Agt · Agent"} <= tips
    ActionChains(page.browser).move_to_element(page.one("svg [data-term='pos:VV']")).perform()
    assert page.one("#tip").text == "VV · Verb"


def test_each_graph_saves_and_prints_whole(page):
    page.parse(LONG)
    full_size, hide_numbers, as_svg, as_png = page.all(".tools button")
    width = int(page.one("svg").get_dom_attribute("width"))
    saved = page.download(as_svg, "sentence-1.svg").read_text()
    assert f'width="{width}"' in saved and re.search(NUMBER, saved)
    picture = page.download(as_png, "sentence-1.png").read_bytes()
    assert picture[1:4] == b"PNG" and int.from_bytes(picture[16:20]) >= width > 3000
    full_size.click()
    assert page.one("svg").size["width"] == width
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    printed = page.one("svg").size["width"]
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert printed < 1280
    hide_numbers.click()
    assert not re.search(NUMBER, page.download(as_svg, "sentence-1.svg").read_text())


def test_a_long_text_is_refused_in_characters(page):
    page.parse("猫睡了。")
    assert "35,000 characters, and the limit is 30,000" in page.parse("猫" * 35_000)
    assert page.words() == ["猫", "睡", "了", "。"]


@pytest.mark.parametrize("text", ["WWDC HUAWEI MWM", "走吧！", "他走"])
def test_no_text_of_a_graph_is_clipped_or_run_together(page, text):
    page.parse(text)
    edges = "return [...document.querySelectorAll(arguments[0])].map(one => one.getBBox())"
    edges += ".map(box => [box.x, box.x + box.width])"
    words, width = (
        page.script(edges, "[data-word]"),
        int(page.one("svg").get_dom_attribute("width")),
    )
    assert all(end + 5 < start for (_, end), (start, _) in itertools.pairwise(words))
    assert all(0 <= start < end <= width for start, end in page.script(edges, "svg text"))


def test_work_outlasts_a_frozen_or_stopped_server(desktop):
    page = desktop
    with serving(free_port()) as (server, client):
        page.browser.get(str(client.base_url))
        page.parse("猫睡了。")
        server.send_signal(signal.SIGSTOP)
        page.paste("狗跑了。")
        page.one("#parse").click()
        shown = page.download(page.one("[data-output=json]"), "graphs.json")
        assert json.loads(shown.read_text())["text"] == "猫睡了。"
        page.one("#cancel").click()
        assert page.settled() == "Cancelled. The earlier results are still below."
    assert "Check that csdg serve is running" in page.parse("狗跑了。")
    assert page.words() == ["猫", "睡", "了", "。"]
    graphs = page.download(page.one("[data-output=conllu]"), "graphs.conllu")
    assert [sentence.text for sentence in read_sentences(graphs)] == ["猫睡了。"]
    roles = page.download(page.one("[data-output=roles]"), "roles.csv").read_text()
    assert roles.startswith("\ufeff") and ",睡," in roles


def test_a_chinese_phone(phone):
    assert phone.parse(LONG) == "1 个句子" and phone.one("#parse").text == "分析"
    assert phone.script("return document.documentElement.scrollWidth") == 390
    sizes = "return [...document.querySelectorAll('button:not([hidden], #accept)')]"
    assert min(phone.script(f"{sizes}.flatMap(one => [one.offsetWidth, one.offsetHeight])")) >= 44
    phone.all(".words button")[phone.words().index("去")].click()
    assert "依存词：" in (chosen := phone.one(".chosen").text) and "公园" in chosen
    assert phone.box(phone.one(".chosen"))["bottom"] < 845
    assert 0 < len(phone.all(".faint")) < len(phone.all("[data-arc]"))
    phone.one(".chosen [data-term]").click()
    assert phone.one("#tip").text == "VV · 动词"


@pytest.mark.parametrize("device", ["page", "phone"])
def test_a_long_graph_stays_readable_and_scrolls_to_the_chosen_word(request, device):
    page = request.getfixturevalue(device)
    page.parse(LONG)
    pixels = "return [...document.querySelectorAll('svg text')]"
    pixels += ".map(one => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a)"
    assert min(page.script(pixels)) >= 9
    assert 0 <= page.box(page.one(".graph"))["top"] - page.box(page.one(".tools"))["bottom"] < 20
    page.all(".words button")[-2].click()
    word, graph = page.box(page.all("[data-word]")[-2]), page.box(page.one(".graph"))
    assert graph["left"] <= word["left"] < word["right"] <= graph["right"]
    page.browser.save_screenshot(page.downloads / f"{device}.png")


def test_a_condition_is_on_the_screen_and_in_the_download(page):
    page.parse("如果明天下雨，学校将取消比赛。他没有来。")
    rows = {row["predicate"]: row for row in page.table("events")}
    assert [rows["取消"][name] for name in ("subject", "object", "modality")] == [
        "学校",
        "比赛",
        "possible",
    ]
    assert "下雨" in rows["取消"]["condition"] and rows["来"]["negated"] == "True"
    assert [one.text for one in page.all(".status")][-2:] == ["possible", "no"]
    assert "下雨" in page.all("[data-title=Condition]")[-1].text


def test_a_chinese_reader_gets_chinese_throughout(phone):
    phone.parse("李明没有买书。")
    (event,) = phone.table("events")
    names = "主体 主体类型 是否否定 情态".split()
    assert [event[name] for name in names] == ["李明", "人物", "是", "事实"]
    roles = phone.table("roles")
    assert roles[0]["角色"] == "施事" and not re.search("[A-Za-z]", "".join(roles[0]))
    assert not re.search("[A-Za-z]", phone.one(".events").text + phone.one(".words").text)
    phone.one("#words").click()
    assert not re.search("[A-Za-z]", refusal := phone.parse("猫 " * 1001)) and "太长" in refusal


@pytest.mark.parametrize("device", ["page", "phone"])
def test_tooltips_are_in_view_and_take_no_tap(request, device):
    page = request.getfixturevalue(device)
    page.parse("李明用锅熬小米。" * 4)
    height = page.script("return innerHeight")
    for _ in range(60):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        tip = page.box(page.one("#tip"))
        assert 0 <= tip["top"] <= tip["bottom"] <= height
    page.all("summary")[-1].click()
    for role in page.all("details[open] [data-term]")[::-1]:
        role.click()  # refused if the tooltip of the row below takes the tap
        assert page.one("#tip").text.startswith(role.get_attribute("data-term").split(":")[1])


def test_the_marks_are_the_entities_of_the_json(page):
    page.parse("英国首相会见了几位法国人和上海市民。")
    shown = page.download(page.one("[data-output=json]"), "graphs.json").read_text()
    marks = ["".join(re.findall(r"[^\sa-z]", mark.text)) for mark in page.all("mark")]
    (sentence,) = json.loads(shown)["sentences"]
    assert marks == [one["text"] for one in sentence["entities"]] and "英国" in marks


def test_unspaced_text_as_given_words_gets_a_hint(page):
    page.one("#words").click()
    page.paste("他昨天去北京了。")
    assert "no spaces" in page.one("#hint").text
    page.one("#accept").click()
    page.settled()
    assert page.words() == "他 昨天 去 北京 了 。".split()


def test_results_say_when_they_are_stale_and_outlast_going_back(page):
    assert page.parse("\u200b\n他打算走。") == "1 sentence"
    assert not page.one("#stale").is_displayed()
    page.one("summary").click()
    page.one("[data-term='own:inferred']").click()
    assert page.one("#tip").text.startswith("Understood")
    page.paste("狗跑了。")
    page.one("footer a").click()
    page.browser.back()
    wait_for(page.words)
    assert page.words() == ["他", "打算", "走", "。"] and page.one("#stale").is_displayed()


def test_a_failure_of_the_server_is_not_called_silence(page):
    page.script("window.fetch = async () => new Response('', {status: 500})")
    assert page.parse("猫睡了。").startswith("The server failed")
