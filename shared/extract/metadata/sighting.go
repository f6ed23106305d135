package metadata

import (
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// These words, before a date, say what it is the date of.
const (
	publishedLabels vocabulary = " published posted written created asked submitted started date veröffentlicht " +
		"erstellt datum publié publicado publicada fecha pubblicato gepubliceerd geplaatst publicerad opublikowano " +
		"опубликовано опубліковано "
	updatedLabels vocabulary = " updated update modified edited revised reviewed aktualisiert geändert bearbeitet " +
		"stand jour modifié modification actualizado actualización atualizado aggiornato aggiornamento bijgewerkt " +
		"uppdaterad aktualizacja обновлено оновлено "
	otherLabels vocabulary = " joined registered since until ends starts deadline expires due when born effective " +
		"today released release delivery seen active "
)

// A sighting is what surrounds a date that a page shows.
type sighting struct {
	// label is the phrase before the date's own. before and after are the rest of its own.
	label, before, after string
	marked               role
	// stamped is true if an attribute holds the date.
	stamped bool
}

// role says what the date is the date of. It is detail if that is not the page.
func (s sighting) role(strict bool) role {
	words := wordsOf(s.before)
	near := words
	if len(s.label) <= 30 && len(words) <= 1 {
		near = append(wordsOf(s.label), words...)
	}
	for _, word := range slices.Backward(near) {
		switch {
		case len(words) > 8, otherLabels.has(word):
			return detail
		case updatedLabels.has(word), dom.ContainsAny(word, "更新", "修改", "수정", "업데이트"):
			return updated
		case publishedLabels.has(word),
			dom.ContainsAny(word, "发布", "發布", "发表", "公開", "投稿", "掲載", "입력", "작성", "등록"):
			return dated
		}
	}
	credited, _ := cutLabel(s.before)
	isRange := hasSuffix(strings.TrimRight(s.before, " -–"), "0", "1", "2", "3", "4", "5", "6", "7", "8", "9")
	switch {
	case s.marked == updated:
		return updated
	case strict, s.marked == detail && s.stamped:
		return detail
	case s.marked == dated || s.stamped:
		return dated
	case isRange:
		return detail
	case len(words) <= 1 && len(wordsOf(s.after)) <= 6, credited == authorLabel,
		hasSuffix(strings.TrimSpace(s.before), "|", "·", "•", "/", "—"):
		return dated
	}
	return detail
}
