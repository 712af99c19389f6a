"""One browser tab: which table it has open, and the files on their way in and out."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakSet

from mai_core.base.errors import InputError, quote
from mai_core.base.jobs import Job, Result
from mai_core.data.toys.recipe import ToyRecipe
from mai_core.pipeline.model import Model
from mai_core.pipeline.pipeline import Pipeline
from mai_core.project.contents import Project
from mai_core.scoring.new_rows import Assigned, assign_rows
from mai_core.workspace.links import Link
from mai_core.workspace.server.downloads import Downloads
from mai_core.workspace.server.periods import Periods
from mai_core.workspace.server.toys import work_on_toy
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state.loading import Loaded, Upload, load_upload, loaded_sample, loaded_toy
from mai_core.workspace.state.view import Choice
from mai_core.workspace.toys import change_toy
from mai_core.workspace.workspace import Workspace

MODEL_ID = "model"  # in place of a workspace's id, while a model without rows is open
_tabs: "WeakSet[Tab]" = WeakSet()


class Tab:
    def __init__(self, visitor: Visitor, work_id: str | None = None) -> None:
        """It starts on that work, or else on the visitor's latest."""
        self.visitor = visitor
        self.workspace: Workspace | None = None
        self.reopening: tuple[str, Job[tuple[Workspace, str]]] | None = None  # work on its way from the autosave
        self.attempt: tuple[Upload, Job[Loaded | Project]] | None = None  # an upload being read, or one that failed
        self.model: Project | None = None
        self.warning = ""
        self.presenting = Choice(False)
        self.image_format = Choice("png")
        self.new_rows: Upload | None = None
        self.periods = Periods(self.start)
        self.downloads = Downloads(self.start)
        self._assigning: tuple[object, Job[Assigned]] | None = None  # what the new rows are assigned by, and the job
        self._followed: list[dict[str, str]] = []
        _tabs.add(self)
        known = [line.id for line in visitor.recent()]
        if visitor.model and (work_id == MODEL_ID or not known):
            self.model = visitor.model
        elif known:
            self.reopen(work_id if work_id and work_id in known else known[0])

    @property
    def open_id(self) -> str:
        if self.reopening:
            return self.reopening[0]
        return MODEL_ID if self.model else self.workspace.id if self.workspace else ""

    def start(self, job: Job[Result]) -> Job[Result]:
        return self.visitor.scheduler.submit(job, self.visitor.owner)

    def show(self, workspace: Workspace) -> None:
        left = self.workspace
        self.workspace = workspace
        self.model = None
        self.reopening = None
        self._forget_new_rows()
        self.dismiss_upload()
        if left and not any(tab.workspace is left for tab in _tabs):
            left.rest()
        self.visitor.use(workspace)

    def open_upload(self, upload: Upload) -> None:
        """Read a file. If it is the open one, read another way, it gets the same roll-up and join."""
        self.dismiss_upload()
        is_open = self.workspace and self.workspace.loaded.is_from(upload)
        like = self.workspace.loaded if self.workspace and is_open else None
        self.attempt = upload, self.start(Job("Reading the file", partial(load_upload, upload, like=like)))

    def open_file(self, path: Path) -> None:
        self.reopening = None
        try:
            self.open_upload(Upload(path.name, path.read_bytes()))
        except OSError as error:
            self.warning = f"Cannot open {quote(path, 200)}: {error.strerror}. Upload it here instead."

    def dismiss_upload(self) -> None:
        if self.attempt:
            self.attempt[1].cancel()
        self.attempt = None

    def reopen(self, work_id: str) -> None:
        if workspace := self.visitor.find(lambda each: each.id == work_id):
            self.show(workspace)
        else:
            self.reopening = work_id, self.start(Job("Opening your saved work", lambda _: self.visitor.reopen(work_id)))

    def open_sample(self, name: str) -> Workspace:
        """Back to the earlier work on it, if there is some."""
        loaded = loaded_sample(name)
        self.show(workspace := self._earlier_work(loaded) or self.visitor.new_workspace(loaded))
        return workspace

    def open_toy(self, recipe: ToyRecipe) -> Workspace:
        """Show a toy or painted table, and train on it."""
        self.show(workspace := work_on_toy(self.visitor, recipe))
        workspace.training.start()
        return workspace

    def _earlier_work(self, loaded: Loaded) -> Workspace | None:
        if not (work_ids := self.visitor.ids_of(loaded.origin)):
            return None
        try:
            workspace, self.warning = self.visitor.reopen(work_ids[0])
        except InputError:  # damaged, but the table itself is at hand
            return None
        return workspace

    def dismiss_warning(self) -> None:
        self.warning = ""

    def follow_link(self, query: Mapping[str, str]) -> Link | None:
        """Return the link if it was followed, which is once only, so that Back does not apply it again.

        It never changes work that the user began.
        """
        if query in self._followed:
            return None
        self._followed.append(dict(query))
        try:
            link = Link.from_query(query)
            if link.table is not None:
                self._open_linked(link.table, Pipeline(settings=link.settings).with_k(link.k))
        except InputError as error:  # kept as a warning, since the address is tidied at once and the page drawn again
            self.warning = str(error)
            return None
        if link.present is not None:
            self.presenting.set(link.present)
        self.warn(link.warning)
        return link

    def warn(self, warning: str) -> None:
        """Add to the warning on show."""
        self.warning = f"{self.warning} {warning}".strip()

    def _open_linked(self, table: str | ToyRecipe, pipeline: Pipeline) -> None:
        workspace = self._work_for_links(loaded_sample(table) if isinstance(table, str) else loaded_toy(table))
        with workspace.decisions.step("following a link"):
            workspace.decisions.change(pipeline=pipeline)
            if isinstance(table, ToyRecipe):  # its sliders may have been moved since the last link
                change_toy(workspace, table)
        self.show(workspace)
        workspace.training.start()

    def _work_for_links(self, loaded: Loaded) -> Workspace:
        """Return the one workspace that a table's links share, unless more than settings was decided there."""
        origin = f"link to {loaded.origin}"
        work_ids = self.visitor.ids_of(origin)
        for work_id in work_ids:
            with suppress(InputError):  # it is damaged
                workspace, _ = self.visitor.reopen(work_id)
                is_painted_over = loaded.toy and loaded.toy.is_painted and workspace.loaded.toy != loaded.toy
                if workspace.has_only_settings and not is_painted_over:
                    return workspace
        if work_ids:
            self.warning = "The link opened a fresh copy. Your earlier work is under Recent work, on the Data page."
        workspace = self.visitor.new_workspace(loaded)
        workspace.origin = origin
        return workspace

    def take_new_rows(self, upload: Upload) -> None:
        if self.new_rows and self.new_rows.data != upload.data:
            self.periods.as_of.set(None)  # it belonged to the file before
        self.new_rows = upload

    def assign_new_rows(self, segmentation: Model) -> Job[Assigned]:
        upload = self.new_rows
        assert upload
        batch = self.periods.batch(segmentation.steps)
        # The specs can change what is said of the rows, even where the clusters stay the same.
        key = upload, batch, segmentation.partition, segmentation.specs
        if self._assigning is None or self._assigning[0] != key:
            if self._assigning:
                self._assigning[1].cancel()
            work = partial(assign_rows, upload.data, segmentation, upload.dialect, with_confidence=True, batch=batch)
            self._assigning = key, self.start(Job("Assigning the new rows", work))
        return self._assigning[1]

    def _forget_new_rows(self) -> None:
        self.new_rows = self._assigning = None
        self.periods = Periods(self.start)

    def close_model(self) -> None:
        self.model = self.visitor.model = None
        self._forget_new_rows()

    def reset_view(self) -> None:
        self._forget_new_rows()
        self.dismiss_upload()
        if self.workspace:
            self.workspace.reset_view()

    def catch_up(self) -> None:
        """Take in what finished in the background."""
        if self.reopening and not (job := self.reopening[1]).pending:
            self.reopening = None
            if job.done:
                reopened, self.warning = job.result
                # Another tab may have brought the same work back meanwhile.
                self.show(self.visitor.find(lambda each: each.id == reopened.id) or reopened)
            else:
                self.warning = str(job.error)
        if self.workspace and self.workspace.is_forgotten:
            self.workspace = None
        if self.attempt and self.attempt[1].done:
            self._adopt(self.attempt[1].result)
        if self.workspace:
            self.visitor.use(self.workspace)
            self.workspace.catch_up()
        self.downloads.start_asked()

    def _adopt(self, loaded: Loaded | Project) -> None:
        if isinstance(loaded, Project):
            self.model = self.visitor.model = loaded
            self.attempt = None
            self._forget_new_rows()
            return
        if self.workspace and self.workspace.loaded.is_from(loaded.upload):
            self.workspace.arrive(loaded, "reading the file another way")
            self.show(self.workspace)
            return
        workspace = self._earlier_work(loaded)
        if workspace and workspace.loaded.plan == loaded.plan:
            workspace.arrive(loaded, "uploading the file again")  # its cells may be spelled otherwise
        self.show(workspace or self.visitor.new_workspace(loaded))
