"""The rows. They change only through `library`, `embedding` and `unanswered`, which keep every worker's index true."""

import re
import uuid

from django.core.validators import MaxLengthValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from sessions_app.models import ExactCharField

MAX_TITLE = 255
MAX_CONTENT = 1_000_000
MAX_CATEGORY = 100
MAX_SOURCE = 500
MAX_RECORDED_QUESTION = 200

_not_blank = RegexValidator(r"\S", _("This field cannot be blank."))


def new_id() -> str:
    return uuid.uuid4().hex


class Document(models.Model):
    id = ExactCharField(primary_key=True, max_length=32, default=new_id, editable=False)
    title = models.CharField(_("title"), max_length=MAX_TITLE, validators=[_not_blank])
    content = models.TextField(_("content"), validators=[_not_blank, MaxLengthValidator(MAX_CONTENT)])
    category = ExactCharField(_("category"), max_length=MAX_CATEGORY, blank=True)
    source = models.CharField(_("source"), max_length=MAX_SOURCE, blank=True)
    chunk_count = models.IntegerField(_("passages"), default=0, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False, db_index=True)
    updated_at = models.DateTimeField(_("updated"), default=timezone.now, editable=False)
    # Which file the document was loaded from, if any, so that loading that file again can replace it.
    file_key = models.CharField(max_length=32, blank=True, editable=False, db_index=True)

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        ordering = ("-created_at", "-id")
        indexes = (models.Index(fields=["category", "created_at"], name="document_by_category"),)

    def __str__(self) -> str:
        return self.title


class Passage(models.Model):
    """Its text never changes: a replaced document gets new passages, in the order of their ids."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    text = models.TextField()
    vector = models.BinaryField(null=True)
    embedding_model = ExactCharField(max_length=255, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.text


class Synonym(models.Model):
    """Words that mean the same: a question with any of them also finds the others."""

    term = ExactCharField(
        _("term"),
        max_length=40,
        unique=True,
        validators=[_not_blank],
        help_text=_("The word that the documents use, such as 服务人员."),
    )
    variants = models.CharField(
        _("other words for it"),
        max_length=500,
        validators=[_not_blank],
        help_text=_("What customers say, with commas or spaces between: 阿姨, 师傅."),
    )

    class Meta:
        verbose_name = _("synonym")
        verbose_name_plural = _("synonyms")
        ordering = ("term",)

    def __str__(self) -> str:
        return f"{self.variants} → {self.term}"

    @property
    def words(self) -> list[str]:
        # A space separates Chinese words, but belongs to a phrase such as "gift card".
        words = re.split(r"[,，、;；/|\n]|(?<![A-Za-z])\s|\s(?![A-Za-z])", f"{self.term},{self.variants}")
        return [word.strip() for word in words if word.strip()]


class UnansweredQuestion(models.Model):
    """A customer's question that found nothing, with ID and phone numbers masked."""

    key = models.CharField(max_length=32, unique=True, editable=False)
    question = models.CharField(_("question"), max_length=MAX_RECORDED_QUESTION)
    count = models.BigIntegerField(_("times asked"), default=1)
    last_asked_at = models.DateTimeField(_("last asked"), default=timezone.now, db_index=True)
    resolved = models.BooleanField(_("resolved"), default=False)

    class Meta:
        verbose_name = _("unanswered question")
        verbose_name_plural = _("unanswered questions")
        default_permissions = ("view", "change", "delete")
        ordering = ("resolved", "-count", "-last_asked_at")

    def __str__(self) -> str:
        return self.question


class Revision(models.Model):
    """One row, which counts the changes; see `revisions`."""

    number = models.BigIntegerField(default=0)
    # Differs once the tables have been emptied, when the same number means something else.
    series = models.CharField(max_length=32, default=new_id)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"revision {self.number}"


class Change(models.Model):
    """The revision at which a document last changed. It outlives the document, to tell workers of the deletion."""

    document_id = ExactCharField(primary_key=True, max_length=32)
    revision = models.BigIntegerField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.document_id} at revision {self.revision}"
