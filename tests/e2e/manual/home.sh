#!/bin/sh
# Fills a new home, which is the working directory, with what the manual's examples name.
# The argument is the built corr.
set -eu

program() {
  printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}

mkdir -p bin .local/bin .cursor .agent .zfunc project Downloads Maildir/cur Maildir/new Maildir/tmp \
  .calendars/Calendar .thunderbird/a.default/Mail/Local
[ -e .local/bin/corr ] || ln -s "$1" .local/bin/corr
for name in cat cp echo grep rm secret-tool sleep; do
  ln -s "/bin/$name" bin/
done

# These would reach beyond the test.
program systemctl true
program gh true
program xclip 'cat >/dev/null'
program triage 'cat >/dev/null'
# In a folder of another name, GnuPG never meets the agent of the person who runs the tests.
for name in gpg pass; do
  program $name "GNUPGHOME=$HOME/keys PATH=/usr/bin:/bin exec $name \"\$@\""
done
mkdir -m 700 keys

cp client_secret.json client.json
for name in answer.txt notes.md signature.txt contract.pdf menu.pdf plan.pdf slides.pdf; do
  echo 'A few words.' >$name
done
cat >.thunderbird/a.default/Mail/Local/Inbox <<'END'
From ana@example.org Mon Jan  4 09:30:00 2021
From: Ana <ana@example.org>
Subject: Old times

Hello.
END
cp .thunderbird/a.default/Mail/Local/Inbox old.mbox
