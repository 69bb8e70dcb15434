//! Programs that create, change or delete the files that they name.

use crate::shell::programs::{files, network, opaque, rewrites, transfer};

programs! {
    "tee" | "gtee" | "sponge": Plain Strict [Change] "-aip --append --ignore-interrupts --output-error?";
    "touch" | "gtouch": Strict [Change] "-acfhm -drt= --date= --no-create --no-dereference --reference= --time=";
    "truncate" | "fallocate": Strict [Change] "-c -lrs= --length= --no-create --reference= --size=";
    "mkfifo" | "mknod": Strict [Change] "-m= --mode=";
    "shred": Strict [Change] "-fuvxz -ns= --force --iterations= --remove? --size= --verbose --zero";
    "dos2unix" | "unix2dos": Strict [] "-fkqv" => files::updates;
    "sd": Strict [] "-Fps -fn= --fixed-strings --preview" => files::updates;
    "mkdir" | "gmkdir": Strict [] "-pv -m= --mode= --parents --verbose" => files::mkdir;
    "mktemp": Strict [] "-dqtu --directory --dry-run --quiet --suffix=" { Fill: "-p= --tmpdir?" } => files::mktemp;
    "rm" | "grm" | "unlink" | "rmdir" | "trash" | "trash-put" | "rimraf": Strict [Remove] "-dfiIrRv --dir --force \
        --ignore-fail-on-non-empty --interactive? --no-preserve-root --one-file-system --preserve-root? --recursive \
        --verbose" => files::remove;
    "chmod": Strict [] "-cfRrstvwxX --changes --quiet --recursive --reference= --silent --verbose" => files::change_mode;
    "chown" | "chgrp" | "chattr": Strict [] "-cfhRv --changes --no-dereference --quiet --recursive --reference= \
        --silent --verbose" => files::change_mode;
    "cp" | "gcp": Strict [] "-adfHiLlnPpRrsTuvx -t= --archive --dereference --force --interactive --link --no-clobber \
        --no-dereference --no-preserve= --no-target-directory --preserve? --recursive --reflink? --remove-destination \
        --sparse= --symbolic-link --target-directory= --update? --verbose" => transfer::cp;
    "mv" | "gmv": Strict [] "-finTuv -t= --force --interactive --no-clobber --no-target-directory --target-directory= \
        --update? --verbose" => transfer::mv;
    "ln" | "link": Strict [] "-fhiLnPrsTv -t= --force --no-dereference --no-target-directory --relative --symbolic \
        --target-directory= --verbose" => transfer::ln;
    "install": Strict [] "-cCdDpsTv -gmot= --compare --directory --group= --mode= --no-target-directory --owner= \
        --preserve-timestamps --strip --target-directory= --verbose" => transfer::install;
    "rsync": Strict [] "-acghiloPpqrtuvz --archive --checksum --compress --delete --exclude= --human-readable \
        --ignore-existing --include= --info= --itemize-changes --partial --progress --quiet --recursive --stats \
        --update --verbose" { Dry: "-n --dry-run" } => transfer::remote_copy;
    "scp": Strict [] "-Cpqrv -ilP=" => transfer::remote_copy;
    "docker cp" | "podman cp" | "docker compose cp" | "kubectl cp" | "aws s3 cp" | "gsutil cp": Whole [] "-c= -n= --acl= \
        --container= --content-type= --exclude= --include= --namespace= --profile= --region=" => transfer::remote_copy;
    "npm pkg set" | "npm pkg delete" | "pnpm pkg set" | "pnpm pkg delete" | "go mod edit" | "dotnet add"
    | "dotnet remove": Whole [] { Dry: "-json -print" } => rewrites;
    "pip-compile" | "uv pip compile" | "uv export" | "poetry export" | "psql" | "dot" | "mmdc": Whole []
        { Write: "-o= --output= --output-file=" };
    "pg_dump": Whole [] { Write: "-f= --file=" };
    "dd": Literal [] => files::dd;
    "split" | "csplit": [Read, Text] => rewrites;
    "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd": Strict [Read] "-123456789cdfklnqtv \
        --best --decompress --fast --force --keep --list --no-name --quiet --stdout --test --to-stdout --verbose"
        => files::compress;
    "tar" | "gtar" | "bsdtar": Literal [] => files::tar;
    "zip": Strict [] "-0123456789jqruvXy -ix=" => files::zip;
    "unzip": Strict [Read, Text] "-ajnoqux" { Dry: "-1clptvZ", Fill: "-d=" } => files::extracts;
    "7z" | "7za" | "unrar" | "cpio" | "pax" | "rename" | "mmv" | "ar": Literal [] => rewrites;
    "patch": [Change, Read] "-BDFgpVYz= --fuzz= --prefix= --strip= --suffix=" { Dry: "--dry-run",
        Folder: "-d= --directory=", Read: "-i= --input=", Write: "-or= --output= --reject-file=" } => rewrites;
    "apply_patch" | "applypatch": Strict [] => files::apply_patch;
    "vi" | "vim" | "nvim" | "view" | "ex" | "ed" | "nano" | "emacs": Literal [] => opaque;
    "curl": [] "-O -ACdeEFHmruwxXyYz= --cacert= --cert= --connect-timeout= --data= --data-ascii= --data-binary= \
        --data-raw= --data-urlencode= --form= --form-string= --head --header= --json= --key= --max-time= --proxy= \
        --range= --referer= --remote-name --remote-name-all --request= --resolve= --retry= --retry-delay= --url= \
        --url-query= --user= --user-agent= --variable= --write-out=" {
        Write: "-cDo= --alt-svc= --cookie-jar= --dump-header= --etag-save= --hsts= --libcurl= --output= --stderr= \
            --trace= --trace-ascii=",
        Read: "-T= --upload-file=", Maybe: "-b= --cookie=", Opaque: "-J -K= --config= --output-dir= --remote-header-name"
        } => network::curl;
    "wget": Strict [] "-cNqSv -nPtTU= --body-data= --continue --directory-prefix= --header= --method= \
        --no-check-certificate --no-verbose --post-data= --quiet --server-response --show-progress --spider --timeout= \
        --timestamping --tries= --user-agent=" { Read: "--body-file= --post-file=",
        Write: "-aoO= --append-output= --output-document= --output-file= --save-cookies=" } => network::wget;
    "pandoc": [Maybe] "-fMtV= --from= --to=" { Write: "-o= --output=" };
    "cc" | "gcc" | "g++" | "c++" | "clang" | "clang++" | "rustc" | "go build" | "go test": Whole [] "-o=" => files::compiler;
}
