package challenge

import "strings"

// asksToSignIn reports whether a page has a field to fill in, and either a title that says to sign in or little
// else than a field for a password. A box in a page's margin does not count.
func (s *summary) asksToSignIn() bool {
	titled := isSignInTitle(s.title) || isSignInTitle(s.headline)
	return (s.form && titled) || (s.password && !s.prose &&
		(len(s.text) < briefText || s.links <= fewLinks && len(s.text) < 2*briefText))
}

func isSignInTitle(title string) bool {
	for _, part := range titleParts(title) {
		for _, words := range []string{
			"sign in", "sign-in", "log in", "login", "log on", "please sign in", "please log in", "member login",
			"user login", "session expired", "authentication required",
			"anmelden", "anmeldung", "connexion", "se connecter", "iniciar sesión", "accedi", "entrar", "вход",
			"войти", "登录", "ログイン",
		} {
			if part == words || strings.HasPrefix(part, words+" to ") {
				return true
			}
		}
	}
	return false
}
