//! Programs that mostly read.

programs! {
    "echo" | "printf" | "true" | "false" | ":" | "pwd" | "sleep" | "seq" | "basename" | "dirname" | "tr" | "expr" | "which"
    | "type" | "whoami" | "id" | "uname" | "nproc" | "exit" | "realpath" | "readlink": [] Plain {}
    "command": [Command] Plain { "-v -V": Operands(&[]); }
    "ls" | "dir" | "du" | "stat" | "df": [Name] Plain SearchesHere { "-I -c --ignore --exclude --format --max-depth": Takes(Text); }
    "tree": [Name] Plain SearchesHere { "-L -I -P": Takes(Text); "-o": Takes(Write); "-R": On(Opaque); }
    "file": [Name] Plain { "-f --files-from -m --magic-file": Takes(Read); "-C --compile": On(Opaque); }
    "date": [] Plain { "-d --date -r": Takes(Text); "-I": Joins(Text); "-f --file": Takes(Read); "-s --set": Off(Plain); }
    "wc": [Count] Plain { "--files0-from": Takes(Read); }
    "md5sum" | "sha1sum" | "sha224sum" | "sha256sum" | "sha384sum" | "sha512sum" | "shasum" | "b2sum" | "cksum" | "md5": [Count] Plain {
        "-a --algorithm -l --length": Takes(Text);
    }
    "cat" | "rev" | "zcat" | "bzcat" | "xzcat" | "zstdcat" | "tsort" | "sum": [Read] Plain {}
    "head" | "tail" | "ghead" | "gtail": [Read] Plain PicksLines {
        "-n -s --lines --pid --sleep-interval": Takes(Text);
        "-c --bytes": Takes(Text), Off(PicksLines);
    }
    "tac": [Read] Plain { "-s --separator": Takes(Text); }
    "nl": [Read] Plain { "-b -d -f -h -i -l -n -s -v -w": Takes(Text); }
    "cut": [Read] Plain { "-b -c -d -f --bytes --characters --delimiter --fields --output-delimiter": Takes(Text); }
    "paste": [Read] Plain { "-d --delimiters": Takes(Text); }
    "join": [Read] Plain { "-1 -2 -a -e -j -o -t -v": Takes(Text); }
    "comm" | "pr" | "ptx": [Read] Plain {}
    "cmp": [Read] Plain { "-i -n": Takes(Text); }
    "column": [Read] Plain { "-c -o -s -N": Takes(Text); }
    "fold" | "fmt": [Read] Plain { "-w --width": Takes(Text); }
    "expand" | "unexpand": [Read] Plain { "-t --tabs": Takes(Text); }
    "od": [Read] Plain { "-A -j -N -t": Takes(Text); }
    "hexdump" | "hd": [Read] Plain { "-e -n -s": Takes(Text); "-f": Takes(Read); }
    "strings": [Read] Plain { "-n -t -e": Takes(Text); }
    "base64" | "base32" | "basenc": [Read] Plain { "-w --wrap -b": Takes(Text); "-o --output": Takes(Write); }
    "xxd": [Read, Write] Plain Whole { "-c -g -l -o -s -n -cols -len -seek": Takes(Text); }
    "uniq": [Read, Write] Plain { "-f -s -w --skip-fields --skip-chars --check-chars": Takes(Text); }
    "less" | "more" | "most" | "zless": [Read] { "-o -O --log-file --LOG-FILE": Takes(Write); "-p -x -b": Takes(Text); }
    "bat" | "batcat": [Read] Plain { "-l -r -H --language --line-range --style --theme --paging --color": Takes(Text); "--pager": Takes(Snippet); }
    "sort" | "gsort": [Read] Plain PicksLines {
        "-k -t -S --key --field-separator --buffer-size --parallel": Takes(Text);
        "-o --output": Takes(Write);
        "-T --temporary-directory": Takes(Text), Off(Plain);
        "--compress-program --files0-from": On(Opaque);
    }
    "shuf": [Read] Plain { "-n --head-count": Takes(Text); "-e --echo -i --input-range": Operands(&[]); "-o --output": Takes(Write); }
    "iconv": [Read] Plain { "-f -t --from-code --to-code": Takes(Text); "-o --output": Takes(Write); }
    "diff" | "diff3" | "colordiff": [Search] Plain Recursive FollowsLinks {
        "-C -U -W -I -F -L -S -D --label --width --ignore-matching-lines": Takes(Text);
        "-x --exclude": Takes(Skip);
        "--from-file --to-file": Takes(Search);
        "-X --exclude-from": Takes(Read);
    }
    "sdiff": [Read] { "-w": Takes(Text); "-o --output": Takes(Write); }
    "jq" | "gojq": [Text, Read] Plain {
        "--arg --argjson": Takes(Text), Takes(Text);
        "--slurpfile --rawfile": Takes(Text), Takes(Read);
        "--indent -L": Takes(Text);
        "-f --from-file": Operands(&[Read]);
        "--args --jsonargs": Operands(&[Text, Maybe]);
    }
    "yq": [Maybe] Plain { "-o -p -I --output-format": Takes(Text); "-i --inplace --in-place": Operands(&[Text, Update]); "-s --split-exp": On(Opaque); }
    "json.tool": [Read, Write] { "--indent": Takes(Text); }
    "grep" | "egrep" | "fgrep" | "ggrep" | "zgrep": [Text, Search] Plain PicksLines {
        "-r --recursive": On(Recursive), On(SearchesHere);
        "-R --dereference-recursive": On(Recursive), On(SearchesHere), On(FollowsLinks);
        "-d --directories": Takes(Text), On(Recursive), On(SearchesHere);
        "-e --regexp": Takes(Text), Operands(&[Search]);
        "-f --file": Takes(Read), Operands(&[Search]);
        "-l -L --files-with-matches --files-without-match": On(PrintsNames);
        "--binary";
        "-o --only-matching": Off(PicksLines);
        "--label --group-separator": Takes(Text), Off(PicksLines), Off(PrintsNames);
        "-A -B -C -D -m --after-context --before-context --context --devices --max-count --binary-files": Takes(Text);
        "--include": Takes(Include);
        "--exclude": Takes(Exclude);
        "--exclude-dir": Takes(ExcludeFolder);
        "--exclude-from": Takes(Read), On(Unfiltered);
    }
    "rgrep" | "ack": [Text, Search] Recursive SearchesHere { "-A -B -C -m": Takes(Text); "-e": Takes(Text), Operands(&[Search]); }
    "ag": [Text, Search] Recursive SearchesHere PrefersPipe SkipsIgnored SkipsDots {
        "-G -m --ignore --ignore-dir": Takes(Text);
        "-u -U -a -t --unrestricted --skip-vcs-ignores --hidden": Off(SkipsIgnored), Off(SkipsDots);
        "-f --follow": On(FollowsLinks);
    }
    "rg": [Text, Search] Plain Recursive SearchesHere PrefersPipe SkipsIgnored SkipsDots {
        "-e --regexp": Takes(Text), Operands(&[Search]);
        "-f --file": Takes(Read), Operands(&[Search]);
        "--files": Operands(&[Name]), On(PrintsNames), Off(PrefersPipe);
        "--type-list": Off(SearchesHere);
        "-l --files-with-matches --files-without-match": On(PrintsNames);
        "-g --glob": Takes(Glob);
        "-t --type": Takes(Type);
        "--iglob --type-add --ignore-file": Takes(Text), On(Unfiltered), Off(SkipsIgnored), Off(SkipsDots);
        "--glob-case-insensitive": On(Unfiltered), Off(SkipsIgnored), Off(SkipsDots);
        "-u --unrestricted": On(Unrestricts);
        "-. --hidden": Off(SkipsDots);
        "--no-ignore --no-ignore-vcs --no-ignore-parent --no-ignore-exclude --no-ignore-global --no-ignore-dot": Off(SkipsIgnored);
        "-L --follow": On(FollowsLinks);
        "--ignore";
        "-A -B -C -E -M -T -d -j -m -r --after-context --before-context --context --context-separator --color --colors \
         --encoding --engine --max-columns --max-count --max-depth --maxdepth --max-filesize --replace --sort --sortr --threads \
         --type-not --type-clear --path-separator --field-match-separator --field-context-separator --pre-glob \
         --dfa-size-limit --regex-size-limit --hyperlink-format": Takes(Text);
        "--pre --hostname-bin": On(Opaque);
    }
    "fd" | "fdfind": [Text, Name] Plain SearchesHere {
        "-e -t -d -E -S -c -j --extension --type --max-depth --exclude --size --color": Takes(Text);
        "-x -X --exec --exec-batch": Starts(&[Command]), On(TakesInput), On(Unfiltered);
    }
    "sed" | "gsed": [Sed, Read] Plain Strict {
        "-n -E -r -s -u -z --quiet --silent --regexp-extended --separate --unbuffered --null-data --posix --debug --sandbox --follow-symlinks";
        "-l --line-length": Takes(Text);
        "-e --expression": Takes(Sed), On(Scripted);
        "-f --file": Takes(Script), On(Scripted);
        "-i --in-place": Joins(Suffix), Operands(&[Sed, Update]);
    }
    "awk" | "gawk" | "mawk" | "nawk": [Awk, Input] Plain Strict {
        "-F -v --field-separator --assign": Takes(Text);
        "-e --source": Takes(Awk), On(Scripted);
        "-f --file": Takes(Script), On(Scripted);
    }
    "openssl": [] Whole { "-in -key": Takes(Read); "-out -keyout": Takes(Write); }
}
