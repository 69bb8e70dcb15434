//! Programs that create, change or delete the files they name.

programs! {
    "tee" | "gtee" | "sponge": [Change] Plain Strict { "-a -i -p --append --ignore-interrupts --output-error"; }
    "touch" | "gtouch": [Change] Strict { "-a -c -f -h -m --no-create --no-dereference"; "-d -r -t --date --reference --time": Takes(Text); }
    "truncate": [Change] Strict { "-c -o --no-create"; "-s -r --size --reference": Takes(Text); }
    "fallocate": [Change] Strict { "-l -o --length --offset": Takes(Text); }
    "mkfifo" | "mknod": [Change] Strict { "-m --mode": Takes(Text); }
    "shred": [Change] Strict { "-f -u -v -x -z --force --remove --verbose --zero"; "-n -s --iterations --size": Takes(Text); }
    "dos2unix" | "unix2dos": [Update] Strict { "-k -q -v -f"; }
    "mkdir" | "gmkdir": [Make] Strict { "-v --verbose"; "-p --parents": On(Recursive); "-m --mode": Takes(Text); }
    "mktemp": [Change] Strict { "-d -q -u --directory --quiet --dry-run"; "-t --tmpdir": Operands(&[]); "--suffix": Takes(Text); "-p": Takes(Fill), Operands(&[]); }
    "rm" | "grm" | "unlink" | "rmdir" | "trash" | "trash-put" | "rimraf": [Remove] Strict {
        "-r -R -f -i -I -d -v --recursive --force --dir --verbose --interactive --one-file-system --preserve-root \
         --no-preserve-root --ignore-fail-on-non-empty";
    }
    "chmod": [Text, Change] Strict {
        "-c -f -v --changes --silent --quiet --verbose";
        "-R --recursive": On(Recursive);
        "-r -w -x -X -s -t": On(Scripted);
        "--reference": Takes(Text), On(Scripted);
    }
    "chown" | "chgrp" | "chattr": [Text, Change] Strict {
        "-c -f -h -v --changes --silent --quiet --verbose --no-dereference";
        "-R --recursive": On(Recursive);
        "--reference": Takes(Text), On(Scripted);
    }
    "cp" | "gcp": [Source] Strict {
        "-f -i -n -p -u -v -x --force --interactive --no-clobber --preserve --no-preserve --update --verbose --reflink --sparse --remove-destination";
        "-r -R -a -d -P --recursive --archive --no-dereference": On(Recursive);
        "-L -H --dereference": On(FollowsLinks);
        "-l --link": On(HardLinks);
        "-s --symbolic-link": On(SoftLinks);
        "-t --target-directory": Takes(Target);
        "-T --no-target-directory": On(NoTarget);
    }
    "mv" | "gmv": [Source] Strict Moves {
        "-f -i -n -u -v --force --interactive --no-clobber --update --verbose";
        "-t --target-directory": Takes(Target);
        "-T --no-target-directory": On(NoTarget);
    }
    "ln" | "link": [Source] Strict HardLinks {
        "-f -i -v -L -P --force --verbose";
        "-s --symbolic": On(SoftLinks);
        "-r --relative": On(Relative);
        "-t --target-directory": Takes(Target);
        "-n -h --no-dereference": On(KeepsLink);
        "-T --no-target-directory": On(NoTarget);
    }
    "install": [Source] Strict {
        "-c -C -D -p -s -v --compare --preserve-timestamps --strip --verbose";
        "-g -m -o --group --mode --owner": Takes(Text);
        "-d --directory": Operands(&[Make]);
        "-t --target-directory": Takes(Target);
        "-T --no-target-directory": On(NoTarget);
    }
    "rsync": [Source] Strict Remote Syncs Recursive {
        "-a -r -l -p -t -g -o -v -z -h -P -q -u -c -i --archive --recursive --verbose --compress --human-readable --progress \
         --quiet --update --checksum --itemize-changes --stats --info --partial --ignore-existing";
        "-n --dry-run": On(Dry);
        "--exclude": Takes(Skip);
        "--include": Takes(Text), On(Unfiltered);
        "--delete": On(Prunes);
    }
    "scp": [Source] Strict Remote { "-p -q -v -C"; "-r": On(Recursive), On(FollowsLinks); "-P -i -l": Takes(Text); }
    "docker cp" | "podman cp" | "docker compose cp" | "kubectl cp": [Source] Remote Recursive Whole { "-n -c --namespace --container": Takes(Text); }
    "aws s3 cp" | "gsutil cp": [Source] Remote Whole { "-r -R --recursive": On(Recursive); "--profile --region --acl --content-type --exclude --include": Takes(Text); }
    "npm pkg set" | "npm pkg delete" | "pnpm pkg set" | "pnpm pkg delete" | "go mod edit": [] Rewrites Whole { "-json -print": On(Dry); }
    "pip-compile" | "uv pip compile" | "uv export" | "poetry export" | "psql" | "dot" | "mmdc": [] Whole { "-o --output --output-file": Takes(Write); }
    "pg_dump": [] Whole { "-f --file": Takes(Write); }
    "dd": [Assigned] Strict {}
    "split" | "csplit": [Read, Text] Rewrites {}
    "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd": [Packed] Strict {
        "-1 -2 -3 -4 -5 -6 -7 -8 -9 -f -n -q -v --best --fast --force --no-name --quiet --verbose";
        "-c -l -t --stdout --to-stdout --list --test": Operands(&[Read]);
        "-d --decompress": On(Decompresses);
        "-k --keep": On(Keeps);
    }
    "tar" | "gtar" | "bsdtar": [Text] Strict Bundled Recursive {
        "-a -j -J -k -m -p -v -z -t --list --auto-compress --bzip2 --xz --gzip --zstd --verbose --no-same-owner --preserve-permissions \
         --wildcards --exclude-vcs --numeric-owner --overwrite";
        "-c -r -u --create --append --update": On(Creates), Operands(&[Search]);
        "-x --extract --get": On(Extracts);
        "-O --to-stdout": On(Dry);
        "-f --file": Takes(Archive);
        "-C --directory": Takes(Folder);
        "-h --dereference": On(FollowsLinks);
        "--exclude": Takes(Skip);
        "--strip-components --owner --group --mtime --sort --format": Takes(Text);
    }
    "zip": [Zip, Search] Strict FollowsLinks {
        "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9 -j -q -u -v -y -X";
        "-r": On(Recursive);
        "-x -i": Takes(Text);
    }
    "unzip": [Read, Text] Strict Extracts { "-a -j -n -o -q -u -x"; "-l -p -t -v -c -Z -1": On(Dry); "-d": Takes(Target); }
    "7z" | "7za" | "unrar" | "cpio" | "pax" | "rename" | "mmv" | "ar": [] Rewrites {}
    "patch": [] Rewrites { "--dry-run": On(Dry); "-i --input": Takes(Read); "-o --output -r --reject-file": Takes(Write); "-p -d -z -B -D -F -V -Y": Takes(Text); }
    "apply_patch" | "applypatch": [Patch] Strict {}
    "vi" | "vim" | "nvim" | "view" | "ex" | "ed" | "nano" | "emacs": [] Opaque {}
    "sd": [Text, Text, Update] Strict { "-F -s --fixed-strings"; "-p --preview": Operands(&[Text, Text, Read]); "-f -n": Takes(Text); }
    "curl": [Url] {
        "-o --output -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save --libcurl --hsts --alt-svc": Takes(Write);
        "-O --remote-name --remote-name-all": On(Saves);
        "-T --upload-file": Takes(Read), On(Creates);
        "-d -F -H --data --data-binary --data-ascii --data-urlencode --json --form --header --url-query --variable": Takes(Data);
        "-b --cookie": Takes(Maybe);
        "--url": Takes(Url);
        "--head";
        "-A -C -E -X -e -m -r -u -w -x -y -Y -z --request --user --user-agent --referer --max-time --connect-timeout --retry \
         --retry-delay --write-out --proxy --range --data-raw --form-string --resolve --cacert --cert --key": Takes(Text);
        "-J -K --remote-header-name --config --output-dir": On(Opaque);
    }
    "wget": [Url] Strict Saves {
        "-q -c -v -S -N --quiet --continue --no-verbose --server-response --show-progress --no-check-certificate --timestamping";
        "-O --output-document": Takes(Write), Off(Saves);
        "-o -a --output-file --append-output --save-cookies": Takes(Write);
        "-P --directory-prefix": Takes(Target);
        "--post-file --body-file": Takes(Read);
        "--spider": On(Dry);
        "-n -t -T -U --tries --timeout --header --user-agent --post-data --method --body-data": Takes(Text);
    }
    "pandoc": [Maybe] { "-o --output": Takes(Write); "-f -t -V -M --from --to": Takes(Text); }
    "cc" | "gcc" | "g++" | "c++" | "clang" | "clang++" | "rustc" | "go build" | "go test": [] Whole { "-o": Takes(Product); }
    "modegate": [Sub] {}
    "modegate modes" | "modegate hook": [Sub] {}
    "modegate modes add" | "modegate modes set" | "modegate modes remove" | "modegate modes import" | "modegate modes migrate"
    | "modegate hook install" | "modegate hook uninstall": [] ChangesPolicy {}
    "modegate use": [Mode] {}
}
