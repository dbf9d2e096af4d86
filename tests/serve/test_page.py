import base64
import re

import cv2
import pytest
from playwright.sync_api import expect
from serve.browsing import camera_file, open_page
from serve.footage import held, photo, swipe
from servers import gestures_serve
from workspaces import edit_params

from gesture_models import Recognizer
from gesture_models.workspace.params import load_params

PHONE = {"width": 360, "height": 740}
# The colours on the canvas that is laid over the camera.
OVERLAY = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let joints = 0, opaque = 0;
  for (let at = 0; at < data.length; at += 4) {
    joints += data[at + 1] - data[at] > 100;
    opaque += data[at + 3] === 255;
  }
  return { joints, covered: (4 * opaque) / data.length };
}"""
NOTE_JUMPS = """video => {
  let before = video.currentTime;
  window.jumps = [];
  video.addEventListener("timeupdate", () => video.seeking || (before = video.currentTime));
  video.addEventListener("seeking", () => jumps.push(video.currentTime - before));
}"""


@pytest.mark.parametrize(
    ("label", "mirrored", "step"), [("swipe_left", False, -10), ("swipe_right", True, 10)]
)
def test_a_swipe_moves_the_player_the_performers_way(bundles, tmp_path, label, mirrored, step):
    frames, fps = swipe(label)
    camera = camera_file(
        tmp_path / "camera.y4m", [cv2.flip(one, 1) if mirrored else one for one in frames], fps
    )
    with (
        gestures_serve(tmp_path, bundles["motion"]) as service,
        open_page(f"{service.url}/#api", camera) as page,
    ):
        page.evaluate("mirrored => localStorage.setItem('mirrored', mirrored)", mirrored)
        page.reload()
        expect(page.locator("#player-time")).to_have_text("1:00 / 4:00")
        page.locator("#player").evaluate(NOTE_JUMPS)
        page.get_by_role("link", name="Live").click()
        expect(page.locator("#events")).to_contain_text(label)
        # Whatever the camera does, the performer sees themselves as in a mirror.
        expect(page.locator("#live-stage video")).to_have_css("scale", "none" if mirrored else "-1 1")
        page.wait_for_function("() => jumps.length")
        assert page.evaluate("jumps[0]") == pytest.approx(step, abs=2)


def test_live_shows_landmarks_scores_and_views_and_a_thumb_turns_the_volume_up(service, tmp_path):
    with open_page(service.url, camera_file(tmp_path / "camera.y4m", held("thumbs_up", 4)[:1], 10)) as page:
        expect(page.locator("#seen")).to_contain_text("thumbs_up")
        expect(page.locator("[data-task=pose] .chosen")).to_contain_text("thumbs_up")
        expect(page.locator("#events")).to_contain_text("volume_up")
        assert page.locator("#player").evaluate("video => video.volume") > 0.5
        drawn = page.locator("#overlay").evaluate(OVERLAY)
        assert drawn["joints"] > 21 and drawn["covered"] < 0.2
        page.get_by_role("radio", name="Raw").press("ArrowRight")
        page.wait_for_function(
            f"() => ({OVERLAY})(document.getElementById('overlay')).covered === 1", polling=500
        )
        expect(page.get_by_role("link", name="Record")).to_be_hidden()


def test_with_no_camera_a_phone_says_so_and_takes_a_dropped_picture(service):
    with open_page(service.url, viewport=PHONE) as page:
        expect(page.locator("#live-stage .empty h2")).to_have_text(
            re.compile("No camera found|blocked|could not start")
        )
        dropped = page.evaluate_handle(
            """text => {
              const transfer = new DataTransfer();
              transfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], "hand.jpg"));
              return transfer;
            }""",
            base64.b64encode(photo("peace")).decode(),
        )
        page.dispatch_event("#live-stage", "drop", {"dataTransfer": dropped})
        expect(page.locator("#seen")).to_contain_text("peace")
        page.set_input_files("#picture", {"name": "<b>.jpg", "mimeType": "image/jpeg", "buffer": b"junk"})
        expect(page.locator("#toast")).to_contain_text("<b>.jpg could not be used. The upload: not a picture")
        for view, content in (("Models", ".labels"), ("API", ".operation"), ("Live", ".bar")):
            page.get_by_role("link", name=view, exact=True).click()
            expect(page.locator(content).first).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_player_takes_a_users_own_video_and_the_keyboard(service, tmp_path):
    writer = cv2.VideoWriter(
        str(video := tmp_path / "own.webm"), cv2.VideoWriter.fourcc(*"VP80"), 1, (320, 240)
    )
    for frame in held("fist", 30):
        writer.write(frame)
    writer.release()
    with open_page(service.url) as page:
        page.set_input_files("#own-video", video)
        expect(page.locator("#player-time")).to_have_text("0:00 / 0:30")
        expect(page.locator("#film")).to_be_hidden()
        page.get_by_role("button", name="+10 s").press("Enter")
        expect(page.locator("#player-time")).to_have_text("0:10 / 0:30")
        page.set_input_files("#own-video", {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b"junk"})
        expect(page.locator("#toast")).to_contain_text("cannot play")
        expect(page.locator("#film")).to_be_visible()


def test_the_page_asks_for_the_token_and_the_api_page_can_try_an_upload(bundles, tmp_path):
    token = "a-token-for-these-tests-only"
    camera = camera_file(tmp_path / "camera.y4m", held("fist", 2), 5)
    with (
        gestures_serve(tmp_path, bundles["pose"], GESTURES_TOKEN=token) as service,
        open_page(f"{service.url}/docs", camera) as page,
    ):
        for given in ("wrong", token):
            page.fill("#token", given)
            page.press("#token", "Enter")
            expect(page.locator("#sign-in-problem")).to_be_visible(visible=given == "wrong")
        operation = page.locator(".operation", has_text="/v1/predict/{task}")
        operation.locator("summary").click()
        operation.get_by_label("task").fill("pose")
        operation.get_by_label("body").set_input_files(
            {"name": "a", "mimeType": "image/jpeg", "buffer": photo("peace")}
        )
        operation.get_by_role("button", name="Send").click()
        expect(operation.locator("pre")).to_contain_text('"label": "peace"')
        page.get_by_role("link", name="Live").click()
        expect(page.locator("#rate")).to_contain_text("fps")


def test_a_clip_is_recorded_reviewed_deleted_and_brought_back(studio, bundles, tmp_path):
    def add_motion(params):
        params["tasks"]["motion"] = {"input": "clips", "labels": ["none"]}
        params["sources"]["clips"] = {"kind": "folder", "path": "data/raw/clips", "task": "motion"}
        params["models"]["track"] = {"task": "motion", "architecture": "track_net"}

    edit_params(studio.root, add_motion)
    folder = studio.root / "data/raw/mirrored_motion"
    with open_page(
        f"{studio.url}/#record", camera_file(tmp_path / "camera.y4m", held("stop", 12), 12)
    ) as page:
        page.select_option("#record-task", "motion")
        page.fill("#record-label", "<b>wave")
        page.fill("#record-person", "<i>p1")
        page.fill("#record-count", "1")
        page.locator("#record-form").get_by_label("Input is mirrored").check()
        page.click("#record-start")
        expect(page.locator("#countdown")).to_have_text(re.compile("[321]"))
        expect(page.locator("#record-outcome")).to_contain_text("Kept 1 of 1")
        expect(page.locator("#gallery h3")).to_have_text("<b>wave 1 clip by <i>p1")
        expect(page.locator("#record-advice")).to_contain_text("record at least 7 more")
        page.locator(".take img").scroll_into_view_if_needed()
        expect(page.locator(".take img")).to_have_js_property("naturalWidth", 240)
        assert page.locator("#view-record :is(b, i)").count() == 0
        [clip] = folder.glob("*/*/*.mp4")
        assert Recognizer.load(bundles["motion"]).predict(clip).hands
        assert load_params(studio.root / "params.yaml").sources["mirrored_motion"].mirrored

        page.locator(".take button").click()
        expect(page.locator("#no-recordings")).to_be_visible()
        assert not clip.exists()
        page.get_by_role("button", name="Undo").click()
        expect(page.locator(".take")).to_have_count(1)
        assert clip.exists()
