package games

import "github.com/rbbench/rbbench/game"

var menuEntry = Entry{Planted: "compileShaders", Workload: game.Workload{
	Name: "menu", Description: "the best shadows, three pages into the pause menu, applied and confirmed",
	Players: 1, InputSize: 1, New: newMenu,
	Controls: buttons("up", "down", "left", "right", "accept", "back", "pause"),
}}

const (
	upButton = 1 << iota
	downButton
	leftButton
	rightButton
	acceptButton
	backButton
	pauseButton
)

// The pages of the menu.
const (
	playing = iota
	pausePage
	itemsPage
	optionsPage
	soundPage
	videoPage
	advancedPage
	confirmPage
	pageCount
)

const (
	mostRows    = 6
	topSetting  = 4
	shadowsRow  = 2 // of the advanced page
	yesRow      = 1 // of the page that confirms
	settingOnly = pageCount
)

// pages has, for each row, the page that accepting it leads to.
var pages = [pageCount]struct {
	parent uint8
	rows   []uint8
}{
	pausePage:    {playing, []uint8{playing, itemsPage, optionsPage, playing}},
	itemsPage:    {pausePage, []uint8{settingOnly, settingOnly, settingOnly, settingOnly, settingOnly, pausePage}},
	optionsPage:  {pausePage, []uint8{settingOnly, soundPage, videoPage, settingOnly, pausePage}},
	soundPage:    {optionsPage, []uint8{settingOnly, settingOnly, settingOnly, optionsPage}},
	videoPage:    {optionsPage, []uint8{settingOnly, settingOnly, settingOnly, advancedPage, optionsPage}},
	advancedPage: {videoPage, []uint8{settingOnly, settingOnly, settingOnly, settingOnly, confirmPage, videoPage}},
	confirmPage:  {advancedPage, []uint8{advancedPage, videoPage}},
}

type menuState struct {
	clock                    uint32
	page, row, held, shadows uint8
	dice                     dice
	settings                 [pageCount][mostRows]uint8
	heroX, heroY             int16
	snow                     [154]int16
}

type menu struct{ plain[menuState] }

func newMenu(setup game.Setup) (game.Game, error) {
	g := new(menu)
	g.s.dice = dice(setup.Seed)
	return g, nil
}

func (g *menu) Step(f *game.Frame) {
	s := &g.s
	s.clock++
	down := pressed(&s.held, f.Input(0)[0])
	switch {
	case down&pauseButton != 0 && s.page == playing:
		g.open(pausePage)
	case down&pauseButton != 0:
		g.open(playing)
	case s.page == playing:
		s.heroX += int16(s.held&rightButton)/rightButton - int16(s.held&leftButton)/leftButton
		s.heroY += int16(s.held&upButton) - int16(s.held&downButton)/downButton
	default:
		g.navigate(down)
	}
	drift(s.snow[:], 2, 1080, &s.dice)
	g.animate(20 * microsecond)
}

func (g *menu) open(page uint8) {
	s := &g.s
	if page != advancedPage && page != confirmPage {
		s.settings[advancedPage][shadowsRow] = s.shadows // what was not applied is dropped
	}
	s.page, s.row = page, 0
}

func (g *menu) navigate(down uint8) {
	s := &g.s
	page, setting := pages[s.page], &s.settings[s.page][s.row]
	rows, target := uint8(len(page.rows)), page.rows[s.row]
	switch {
	case down&backButton != 0:
		g.open(page.parent)
	case down&acceptButton != 0 && target != settingOnly:
		if s.page == confirmPage && s.row == yesRow {
			g.apply()
		}
		g.open(target)
	case down&upButton != 0:
		s.row = (s.row + rows - 1) % rows
	case down&downButton != 0:
		s.row = (s.row + 1) % rows
	case down&leftButton != 0 && target == settingOnly:
		*setting = max(*setting, 1) - 1
	case down&rightButton != 0 && target == settingOnly:
		*setting = min(*setting+1, topSetting)
	}
}

func (g *menu) apply() {
	s := &g.s
	chosen := s.settings[advancedPage][shadowsRow]
	if chosen == topSetting && s.shadows != topSetting {
		g.compileShaders()
	}
	s.shadows = chosen
}

//go:noinline
func (g *menu) compileShaders() {
	x := g.result
	for range g.spike(45 * millisecond) {
		x = (x^x>>29)*multiplier + 1
	}
	g.result = x
}
