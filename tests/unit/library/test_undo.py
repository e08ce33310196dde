"""Undo takes back only what is ours, and relink finishes what the journal says."""

import os
import shutil

import pytest

from pipeline.library.linking import make_links
from pipeline.library.model import Raced, Unmounted
from pipeline.library.presence import is_present
from pipeline.library.roots import MARKER, is_mounted
from pipeline.library.unlinking import last_copies, remove_links
from tests.unit.library.shelf import (
    FILM,
    FILM_FILE,
    FILM_FOLDER,
    REPLACE,
    SEASON,
    SHOW,
    episode,
    extra,
    sidecar,
    video,
    write,
)


def test_a_hardlink_is_the_downloaded_file_and_a_copy_is_not(either):
    [link] = either.download(FILM, video()).shelve()
    assert link.target.read_bytes() == link.origin.read_bytes()
    assert link.target.samefile(link.origin) == (either.library.mode == "hardlink")


def test_undo_removes_the_folders_that_it_empties_and_relinking_gives_the_same_tree(either):
    download = either.download(SHOW, episode(1), episode(1, season=2), extra("Talk.mkv"))
    before = either.snapshot()
    links = download.shelve()
    shelved = either.files()
    assert remove_links(links) == []
    assert either.snapshot() == before
    assert download.shelve(journal=links) == links
    assert either.files() == shelved


def test_undo_leaves_a_folder_that_stood_empty_or_that_has_gained_a_file(shelf):
    shelf.has("series/Тьма/")
    links = shelf.download(SHOW, episode(1)).shelve() + shelf.download(FILM, video()).shelve()
    shelf.has(f"{FILM_FOLDER}/poster.jpg")
    remove_links(links)
    assert os.listdir(shelf.home / "series/Тьма") == []
    assert shelf.files() == {f"{FILM_FOLDER}/poster.jpg"}


@pytest.mark.parametrize("download_too", [False, True])
def test_undo_keeps_a_file_that_the_user_replaced_with_one_of_the_same_size(either, download_too):
    [link] = either.download(FILM, video()).shelve()
    size = link.target.stat().st_size
    link.target.unlink()
    if download_too:  # frees the inode, which the next file is likely to get
        link.origin.unlink()
    write(link.target, "x" * size)
    os.utime(link.target, ns=(0, link.identity.mtime_ns + download_too))
    assert last_copies([link]) == []
    assert remove_links([link], even_last_copies=True) == [link.target]
    assert link.target.read_text() == "x" * size
    assert is_present(link) is True


def test_undo_keeps_a_large_copy_that_was_edited_between_the_samples(copying):
    download = copying.download(FILM, video())
    write(download.folder / "film.mkv", "a" * 2_000_000)
    os.utime(download.folder / "film.mkv", (0, 0))
    [link] = download.shelve()
    with link.target.open("r+b") as file:
        file.seek(100_000)
        file.write(b"b")
    assert remove_links([link]) == [link.target]


def test_a_file_whose_time_changed_is_still_ours_while_the_download_has_its_bytes(either):
    [link] = either.download(FILM, video()).shelve()
    os.utime(link.target, (5, 5))
    assert remove_links([link]) == []
    assert either.files() == set()


def test_undo_never_follows_a_symlink_put_in_the_place_of_our_file_or_folder(shelf):
    film, pilot = shelf.download(FILM, video()).shelve() + shelf.download(SHOW, episode(1)).shelve()
    film.target.unlink()
    film.target.symlink_to(film.origin)
    (shelf.home / SEASON).rename(shelf.top / "elsewhere")
    (shelf.home / SEASON).symlink_to(shelf.top / "elsewhere")
    before = shelf.snapshot()
    assert remove_links([film, pilot], even_last_copies=True) == [film.target, pilot.target]
    assert shelf.snapshot() == before


@pytest.mark.parametrize("rewritten", [False, True])
def test_a_last_copy_is_removed_only_when_asked_for(either, rewritten):
    last, other = links = either.download(SHOW, episode(1), episode(2)).shelve()
    last.origin.unlink()
    if rewritten:
        write(last.origin, "x" * last.identity.size)
    assert last_copies(links) == remove_links(links) == [last.target]
    assert (is_present(last), is_present(other)) == (True, False)
    assert remove_links(links, even_last_copies=True) == []
    assert either.files() == set()


def test_a_file_with_a_hardlink_elsewhere_is_no_last_copy(either):
    [link] = either.download(FILM, video()).shelve()
    os.link(link.target, either.top / "backup")
    link.origin.unlink()
    assert last_copies([link]) == []


def test_two_links_to_one_file_are_no_backup_for_each_other(shelf):
    download = shelf.download(FILM, extra("a.mkv"), extra("b.mkv"))
    (download.folder / "bonus/b.mkv").unlink()
    os.link(download.folder / "bonus/a.mkv", download.folder / "bonus/b.mkv")
    links = download.shelve()
    shutil.rmtree(download.folder)
    assert last_copies(links) == [link.target for link in links]


def test_a_download_turned_into_a_symlink_to_the_library_leaves_a_last_copy(either):
    [link] = either.download(FILM, video()).shelve()
    link.origin.unlink()
    link.origin.symlink_to(link.target)
    assert last_copies([link]) == [link.target]


def test_a_replaced_file_stays_aside_while_the_user_has_another_in_its_place(shelf):
    shelf.has(FILM_FILE)
    [link] = shelf.download(FILM, video()).shelve(REPLACE)
    link.target.unlink()
    write(link.target, "a third")
    target, hidden = remove_links([link])
    assert (target.read_text(), hidden.read_text()) == ("a third", f"mine: {FILM_FILE}")


def test_relink_restores_what_was_deleted_and_still_knows_what_it_replaced(either):
    either.has(f"{SEASON}/Dark S01E01.avi")
    download = either.download(SHOW, episode(1), episode(2))
    before = either.snapshot()
    links = download.shelve(REPLACE)
    shelved = either.files()
    links[0].target.unlink()
    again = download.shelve(journal=links)
    assert either.files() == shelved
    remove_links(again)
    assert either.snapshot() == before


def test_a_relinked_version_keeps_the_name_that_its_sidecars_have(shelf):
    shelf.has(FILM_FILE)
    download = shelf.download(FILM, video(quality="720p"), sidecar(video(), "ru"))
    links = download.shelve()
    links[0].target.unlink()
    (shelf.home / FILM_FILE).unlink()
    assert set(download.shelve(journal=links)) == set(links)


def test_relink_keeps_subtitles_that_the_user_rewrote(shelf):
    download = shelf.download(FILM, video(), sidecar(video(), "ru"))
    film, subtitles = links = download.shelve()
    film.target.unlink()
    subtitles.target.unlink()
    write(subtitles.target, "better")
    assert download.shelve(journal=links) == [film]
    assert subtitles.target.read_text() == "better"


def test_a_journal_taken_over_by_a_fresh_download_is_no_clash(either):
    old = either.download(SHOW, episode(1), episode(2))
    kept, lost = journal = old.shelve()
    shutil.rmtree(old.folder)
    lost.target.unlink()
    fresh = either.download(SHOW, episode(1), episode(2))
    links = fresh.shelve(journal=journal)
    assert links[0] == kept
    assert lost.target.read_bytes() == (fresh.folder / episode(2).source).read_bytes()


def test_a_file_that_appears_after_arranging_is_not_overwritten(either):
    download = either.download(FILM, video(quality="720p"))
    links = download.journal()
    either.has(FILM_FILE)
    with pytest.raises(Raced):
        make_links(either.library, links)
    remove_links(download.shelve(journal=links))
    assert (either.home / FILM_FILE).read_text() == f"mine: {FILM_FILE}"
    assert either.files(hidden=True) == set()


def test_replace_puts_aside_only_the_file_that_was_seen(shelf):
    shelf.has(FILM_FILE)
    links = shelf.download(FILM, video()).journal(REPLACE)
    write(shelf.home / FILM_FILE, "newer")
    with pytest.raises(Raced):
        make_links(shelf.library, links)
    assert shelf.files(hidden=True) == set()


def test_a_download_that_changed_after_arranging_is_arranged_again(either):
    [link] = either.download(FILM, video()).journal()
    write(link.origin, "something else")
    with pytest.raises(Raced):
        make_links(either.library, [link])


def test_an_unmounted_library_is_neither_linked_into_nor_unlinked_from(shelf):
    download = shelf.download(FILM, video())
    links = download.shelve()
    (shelf.library.movies / MARKER).unlink()
    assert not is_mounted(shelf.library.movies)
    with pytest.raises(Unmounted, match="movies"):
        make_links(shelf.library, links)
    with pytest.raises(Unmounted):
        remove_links(links)
    assert shelf.files() == {FILM_FILE}


@pytest.mark.parametrize("journalled", [False, True])
def test_arranging_while_the_disk_is_away_never_claims_the_users_file(shelf, journalled):
    download = shelf.download(FILM, video())
    shelf.has_link(download.folder / "film.mkv", FILM_FILE)
    links = download.shelve() if journalled else []
    shelf.library.movies.rename(shelf.top / "away")
    links = download.journal(journal=links)
    (shelf.top / "away").rename(shelf.library.movies)
    remove_links(links)
    remove_links(download.shelve(journal=links))
    assert shelf.files() == {FILM_FILE}


def test_a_file_linked_again_beside_the_users_replacement_is_still_ours(shelf):
    download = shelf.download(FILM, video())
    [first] = download.shelve()
    first.target.unlink()
    write(first.target, "re-encoded")
    [second] = download.shelve(journal=[first])
    assert download.shelve(journal=[second, first]) == [second]


def test_a_download_that_finds_anothers_link_journals_the_same_identity(either):
    download = either.download(FILM, video())
    [made], [found] = download.shelve(), download.shelve()
    assert (found.ours, found.target, found.identity) == (False, made.target, made.identity)
