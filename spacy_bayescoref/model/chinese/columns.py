"""What the Chinese pack says of a mention beyond the fields that all languages share."""

from enum import IntEnum
from functools import cache
from zlib import crc32


class Form(IntEnum):
    """The `form` of a row. The common NPs come first; fitted tables depend on their order."""

    POINTED = 0  # 该公司, 这辆轿车
    OWN_PLACE = 1  # 全国, 当地
    PAIR = 2  # 双方, 两国
    UNIQUE = 3  # 世界
    BARE = 4  # 学校
    MODIFYING = 5  # 公司 in 公司员工
    COMPOUND = 6  # 历史问题
    DESCRIBED = 7  # 破产的边缘
    COUNTED = 8  # 三名工人
    INDEFINITE = 9  # 一家银行, 其他国家
    COORDINATION = 10
    NAME = 11
    I = 12  # noqa: E741
    WE = 13
    YOU = 14
    YOU_ALL = 15
    HE = 16
    SHE = 17
    IT = 18
    THEY = 19
    THEY_FEMALE = 20
    THEY_THINGS = 21
    ITS = 22  # 其
    SELF = 23
    THERE = 24
    FORMER = 25
    LATTER = 26


class Class(IntEnum):
    """The semantic class of a noun or a name."""

    UNKNOWN = 0
    PERSON = 1
    ORG = 2
    PLACE = 3
    TIME = 4
    EVENT = 5
    THING = 6
    ANIMAL = 7
    ABSTRACT = 8


class Slot(IntEnum):
    """The columns of a table's `features`. Each holds a key, or 0."""

    CLASS = 0  # a Class
    KIND = 1  # its fine class: company, school, island
    STANDS_FOR = 2  # the same, if its head can stand for anything of that kind
    ENDING = 3  # the last character of its head
    SHORT_HEAD = 4  # the last two
    DESCRIPTION = 5  # the noun that the text gives for it: 护士 in 王丽华是一名护士
    CLASSIFIER = 6  # 辆
    ADDRESSED = 7  # 1 for the object of a verb such as 批评
    TOPIC = 8  # 1 for what the text opens with, wherever it is named
    FIRST_MODIFIER = 9
    LAST_MODIFIER = 10


@cache
def kind_key(name: str) -> int:
    return crc32(name.encode())
