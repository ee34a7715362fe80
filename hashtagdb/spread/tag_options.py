"""The options of the analyses of one tag in a ranking."""

from attrs import field, frozen

from hashtagdb.analysis import parsers
from hashtagdb.analysis.options import describe_option, require_no_tags, wrap_parsers
from hashtagdb.spread.options import RankOptions


@frozen(field_transformer=wrap_parsers)
class TagOptions(RankOptions):
    """`RankOptions` and a `tag`, which does not change the fingerprint of the ranking."""

    tag: str = field(
        converter=parsers.parse_tag,
        metadata=describe_option("Tag", "TAG", "The tag, such as '#metoo'.", affects_result=False),
    )

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        require_no_tags(self)

    def build_rank_options(self) -> RankOptions:
        return RankOptions.from_shared(self, tags=(self.tag,))
