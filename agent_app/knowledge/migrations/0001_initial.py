import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import agent_app.knowledge.models
import sessions_app.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("document_id", sessions_app.models.ExactCharField(max_length=32, primary_key=True, serialize=False)),
                ("revision", models.BigIntegerField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField(default=0)),
                ("series", models.CharField(default=agent_app.knowledge.models.new_id, max_length=32)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Synonym",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "term",
                    sessions_app.models.ExactCharField(
                        help_text="The word that the documents use, such as 服务人员.",
                        max_length=40,
                        unique=True,
                        validators=[django.core.validators.RegexValidator("\\S", "This field cannot be blank.")],
                        verbose_name="term",
                    ),
                ),
                (
                    "variants",
                    models.CharField(
                        help_text="What customers say, with commas or spaces between: 阿姨, 师傅.",
                        max_length=500,
                        validators=[django.core.validators.RegexValidator("\\S", "This field cannot be blank.")],
                        verbose_name="other words for it",
                    ),
                ),
            ],
            options={
                "verbose_name": "synonym",
                "verbose_name_plural": "synonyms",
                "ordering": ("term",),
            },
        ),
        migrations.CreateModel(
            name="UnansweredQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(editable=False, max_length=32, unique=True)),
                ("question", models.CharField(max_length=200, verbose_name="question")),
                ("count", models.BigIntegerField(default=1, verbose_name="times asked")),
                (
                    "last_asked_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="last asked"),
                ),
                ("resolved", models.BooleanField(default=False, verbose_name="resolved")),
            ],
            options={
                "verbose_name": "unanswered question",
                "verbose_name_plural": "unanswered questions",
                "ordering": ("resolved", "-count", "-last_asked_at"),
                "default_permissions": ("view", "change", "delete"),
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    sessions_app.models.ExactCharField(
                        default=agent_app.knowledge.models.new_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "title",
                    models.CharField(
                        max_length=255,
                        validators=[django.core.validators.RegexValidator("\\S", "This field cannot be blank.")],
                        verbose_name="title",
                    ),
                ),
                (
                    "content",
                    models.TextField(
                        validators=[
                            django.core.validators.RegexValidator("\\S", "This field cannot be blank."),
                            django.core.validators.MaxLengthValidator(1000000),
                        ],
                        verbose_name="content",
                    ),
                ),
                ("category", sessions_app.models.ExactCharField(blank=True, max_length=100, verbose_name="category")),
                ("source", models.CharField(blank=True, max_length=500, verbose_name="source")),
                ("chunk_count", models.IntegerField(default=0, editable=False, verbose_name="passages")),
                (
                    "created_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False, verbose_name="created"
                    ),
                ),
                (
                    "updated_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="updated"),
                ),
                ("file_key", models.CharField(blank=True, db_index=True, editable=False, max_length=32)),
            ],
            options={
                "verbose_name": "document",
                "verbose_name_plural": "documents",
                "ordering": ("-created_at", "-id"),
                "indexes": [models.Index(fields=["category", "created_at"], name="document_by_category")],
            },
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("vector", models.BinaryField(null=True)),
                ("embedding_model", sessions_app.models.ExactCharField(blank=True, max_length=255)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="knowledge.document"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
