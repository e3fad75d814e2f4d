"""From an image's own numbers to the destination's: unchanged, through two profiles, or through a link."""

import re
from dataclasses import dataclass, field

from inkcast import printer
from inkcast.device import Device
from inkcast.errors import InputError
from inkcast.formats import icc
from inkcast.formats.icc import DeviceLink, IccProfile, PixelTable, ProfilePair
from inkcast.formats.images import Picture
from inkcast.profiling import links
from inkcast.profiling.links import DEFAULT_RULES, LinkOptions

_OTHER_SOURCE = 2.0  # mean ΔE00. Profiles of one printing condition lie closer, and sRGB and Adobe RGB further apart


@dataclass(frozen=True, eq=False)
class Route:
    table: PixelTable | None  # None leaves the numbers as they are
    compensated: bool
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Router:
    """Finds each image's route, and works it out only once for all that share a profile."""

    through: IccProfile | DeviceLink
    source: IccProfile | None  # in place of the images' own
    intent: str
    compensate: bool
    rules: LinkOptions
    _embedded: dict[bytes, IccProfile] = field(default_factory=dict)
    _routes: dict[bytes, Route] = field(default_factory=dict)
    _pixels: dict[bytes, int] = field(default_factory=dict)  # of 8-bit RGB, expected on each route

    @classmethod
    def to(cls, profile: IccProfile, intent: str = "relative", compensate: bool = False) -> "Router":
        """From each image's own profile, by the usual rules."""
        return cls(profile, None, intent, compensate, DEFAULT_RULES)

    @property
    def device(self) -> Device:
        return self.through.target if isinstance(self.through, DeviceLink) else self.through.device

    @property
    def stated_device(self) -> Device | None:
        """The source's channels, where they are known before any image is."""
        if isinstance(self.through, DeviceLink):
            return self.through.source
        return self.source.device if self.source else None

    def origin(self, picture: Picture) -> tuple[IccProfile | None, tuple[str, ...]]:
        """The profile that gives an image's numbers their colour, and what the user should know about that choice.

        A link needs none.
        """
        link = self.through if isinstance(self.through, DeviceLink) else None
        if picture.lab and link:
            raise InputError("No link starts from Lab.", "Give the printer's profile.", file=picture.source)
        if picture.lab:
            return icc.lab_profile(), ()
        notes: tuple[str, ...] = ()
        if (origin := self.source) is not None:
            notes = ("`source` took the place of the image's own profile.",) * (
                picture.profile not in (None, origin.data)
            )
        elif picture.profile is not None:
            if (origin := self._embedded.get(picture.profile)) is None:
                origin = self._embedded[picture.profile] = _embedded(picture.profile, picture.source)
        elif link:
            return None, ()
        elif picture.space not in ("RGB", "GRAY"):
            cure = "Name the printer that it was made for with `source`."
            raise InputError(f"This {picture.space} image has no profile.", cure, file=picture.source)
        else:
            return icc.srgb_profile(), ("The image has no profile; taken as sRGB.",)
        return origin, notes + (_checked_against(link, origin, picture.source) if link else ())

    def expect(self, origin: IccProfile | None, pixels: int) -> None:
        """Count a page of 8-bit RGB pixels that is to come, for which a table of every colour may pay."""
        self._pixels[self._key(origin)] = self._pixels.get(self._key(origin), 0) + pixels + icc.SET_UP

    def route(self, origin: IccProfile | None) -> Route:
        if (key := self._key(origin)) not in self._routes:
            route = self._worked_out(origin)
            if route.table and self._pixels.get(key, 0) > 2 * icc.CUBE:
                route = Route(route.table.with_cube(), route.compensated, route.notes)
            self._routes[key] = route
        return self._routes[key]

    def _key(self, origin: IccProfile | None) -> bytes:
        return origin.data if origin and isinstance(self.through, IccProfile) else b""

    def _worked_out(self, origin: IccProfile | None) -> Route:
        if isinstance(target := self.through, DeviceLink):
            return Route(PixelTable.of(target.table), False)
        assert origin is not None
        if self.rules == DEFAULT_RULES and _colour_tags(origin) == _colour_tags(target):
            return Route(None, False, ("The image is already in this profile, so its numbers are kept.",))
        if self.rules == DEFAULT_RULES and not (links.prints_with_inks(origin) and links.prints_with_inks(target)):
            pair = ProfilePair.between(origin, target, self.intent, self.compensate)
            return Route(PixelTable.of(icc.sampled(pair)), bool(pair.blacks))
        inking = printer.inking_for(printer.load(target), self.rules.ink)
        link = links.solve_link(origin, links.Destination.of(target, inking), self.intent, self.compensate, self.rules)
        table = icc.stored_table(link.table, origin.device, target.device)
        return Route(PixelTable.of(table), bool(link.aims.pair.blacks), link.promises + inking.notices + link.notices)


def _embedded(data: bytes, file: str) -> IccProfile:
    try:
        origin = icc.read_profile(data)
        origin.to_lab(origin.device.paper)
    except InputError as error:
        problem = f"Its embedded profile cannot be used. {error.problem}"
        raise InputError(problem, "Name the right one with `source`.", file=file) from error
    return origin


def _checked_against(link: DeviceLink, origin: IccProfile, file: str) -> tuple[str, ...]:
    """A link takes any numbers for its source's, so an image that says otherwise would print the wrong colours."""
    distance = link.distance_from(origin) if len(origin.device) == len(link.source) else None
    if distance is None:
        return (f"The link does not say what it starts from, so {origin.description} was taken to fit it.",)
    if distance > _OTHER_SOURCE:
        problem = f"The image is in {origin.description}, which is {distance:.1f} ΔE00 from what the link starts from."
        cure = "Build a link from the image's profile. If that profile is wrong, name the link's own with `source`."
        raise InputError(problem, cure, file=file)
    return ()


def _colour_tags(profile: IccProfile) -> dict[str, bytes]:
    """Programs that embed a profile may rename it, or strip its measurements."""
    return {name: tag for name, tag in profile.tags.items() if re.fullmatch(r"A2B\d|B2A\d|.TRC|.XYZ|wtpt", name)}
