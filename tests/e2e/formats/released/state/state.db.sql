PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE messages (
    id TEXT NOT NULL UNIQUE,
    mailbox TEXT NOT NULL,
    folder TEXT NOT NULL,
    item TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    thread TEXT NOT NULL,
    own_draft INTEGER NOT NULL
) STRICT;
INSERT INTO messages VALUES('mv8qnt25j99','neajpgs58e','ltan1td1g45n','1fa558d6500c66a8dd9621bc','c77mqrk14j1hmfio','t34ao2oi36b',0);
INSERT INTO messages VALUES('mqmkldo0nc9','neajpgs58e','pm1c4sd471nn','e6d57d0b30b49fa000c856ec','r0nus45vaeaov5ai','tot94dlb709',0);
CREATE TABLE journal (
    id TEXT NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    account TEXT NOT NULL,
    operation TEXT NOT NULL,
    caller TEXT NOT NULL,
    key TEXT UNIQUE,
    digest TEXT NOT NULL,
    status TEXT NOT NULL,
    discards INTEGER NOT NULL,
    undone INTEGER NOT NULL,
    evidence TEXT,
    items TEXT NOT NULL,
    inverse TEXT NOT NULL,
    unheard INTEGER NOT NULL
) STRICT;
INSERT INTO journal VALUES('wqhapandtm',1798940326,'','account.add','cli',NULL,'pgdsa5o5sg1l077ojfbjfdk1e52d9k95s089benkag5982busnl0','done',0,0,NULL,'[["wqhapandtm","done"]]','[]',0);
INSERT INTO journal VALUES('w6ape840h3',1798940366,'','account.add','cli',NULL,'qmlg0oho35j31124qjomejcfms6ui2tngdteop9fb7ikckupmtt0','done',0,0,NULL,'[["w6ape840h3","done"]]','[]',0);
INSERT INTO journal VALUES('wqf4atqj4q',1798940366,'','account.add','cli',NULL,'qpj2pq86ivqhop9n8tfnpjg5bm1quahsvl5p7vd019su4pfhoqk0','done',0,0,NULL,'[["wqf4atqj4q","done"]]','[]',0);
INSERT INTO journal VALUES('wer7vjc7dm',1798940366,'5ad60tgekt','mail.mark','cli',NULL,'ip8mshs77dr2dsfd4n9d6s2frndlq78af1ncrr2a21jr4pgqae9g','done',0,0,NULL,'[["mv8qnt25j99","done"]]','[{"mark":{"messages":[{"id":"mv8qnt25j99","fingerprint":"c77mqrk14j1hmfio"}],"add":[],"remove":["flagged"]}}]',0);
INSERT INTO journal VALUES('wggimoifct',1798940366,'5ad60tgekt','query.save','cli',NULL,'hss5ak5cvltgr7p71eb33oi3u2lmdo6935vov98jkim9n9v41il0','done',0,0,NULL,'[["wggimoifct","done"]]','[]',0);
INSERT INTO journal VALUES('wkvcvc3kg9',1798940366,'','preference.set','cli',NULL,'ug92570h28tl1v92p7h4s98t8dou7ib600dttbre4mr5m5bpe9bg','done',0,0,NULL,'[["wkvcvc3kg9","done"]]','[]',0);
INSERT INTO journal VALUES('wgm1ukuvjc',1798940366,'cq2uekm46h','preference.propose','cli',NULL,'s8o797q6dj4m5625nh0ehh3c1vu275clnm5gcg4r43acvrbtq6n0','done',0,0,NULL,'[["wgm1ukuvjc","done"]]','[]',0);
INSERT INTO journal VALUES('wh7l5hd9ho',1798940366,'5ad60tgekt','task.create','cli',NULL,'amlh9le30uul9058n9sg5pb9ljqg5bu80rl8ocnoohibpm9s0ojg','done',0,0,NULL,'[["k3pgv4pibnj","done"]]','[{"tasks":[{"id":"k3pgv4pibnj","state":"rrnuj3o1mem6gj49f253jl8i1u","revert":"remove"}]}]',0);
INSERT INTO journal VALUES('w6a5lggnfc',1798940366,'','monitor.enable','cli',NULL,'n8150k7ie6atq9l9equ08qdems2m9idnohtitt8jlmjeg3vv6q40','done',0,0,NULL,'[["w6a5lggnfc","done"]]','[]',0);
INSERT INTO journal VALUES('wrbivu4h76',1798940367,'','monitor.allow.queue','cli',NULL,'7fv8gdo5p04pv223tje0gj2ue1onb0m5i3g1tq9r2isqp7fnjaqg','done',0,0,NULL,'[["wrbivu4h76","done"]]','[]',0);
INSERT INTO journal VALUES('whdlummkcm',1798940367,'','monitor.allow.content','cli',NULL,'0r29kuaa25bs5dn5993uig4tlfp4225245jpl87udalu0vsromng','done',0,0,NULL,'[["whdlummkcm","done"]]','[]',0);
INSERT INTO journal VALUES('w553f5181o',1798940372,'5ad60tgekt','mail.trash','cli',NULL,'3d5g2s336opstg70n7ga4idngikej9fo1b2u11d0q39mq5srusfg','done',1,0,NULL,'[["mqmkldo0nc9","done"]]','[{"move":{"messages":[{"id":"mqmkldo0nc9","fingerprint":"r0nus45vaeaov5ai"}],"from":"pm1c4sd471nn","to":"ltan1td1g45n"}}]',0);
CREATE TABLE audit (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    operation TEXT NOT NULL,
    effect TEXT NOT NULL,
    caller TEXT NOT NULL,
    account TEXT NOT NULL,
    provider TEXT NOT NULL,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    hash TEXT NOT NULL
) STRICT;
INSERT INTO audit VALUES(1,1798940326,'account.add','settings','cli','','','running','approve_flag','4fffgk5h3vg3tj18mmqkl0bt255nhef5d43ikj7jrckg1q405kqg');
INSERT INTO audit VALUES(2,1798940326,'account.add','settings','cli','','','done','approve_flag','omk0ibm0pboeo41mbm5d0rkn8ee9jt689rinhtfs2d2do389oml0');
INSERT INTO audit VALUES(3,1798940366,'account.add','settings','cli','','','running','approve_flag','n7q27kk6e8ceveqsvh4c460qd43sttsa73a26rvabug45up15j30');
INSERT INTO audit VALUES(4,1798940366,'account.add','settings','cli','','','done','approve_flag','8e6d7792us0i2jdphjniipnu7icgjqataojj341svmmfqllpdong');
INSERT INTO audit VALUES(5,1798940366,'account.add','settings','cli','','','running','approve_flag','js98oc8hqboevk604ltt1p4gnl2riq3slilftijgd4tro8p7cjkg');
INSERT INTO audit VALUES(6,1798940366,'account.add','settings','cli','','','done','approve_flag','5j2v5ejh8l4hrdiebdlflulhg9tft77o4slqqk55uq9nnculmea0');
INSERT INTO audit VALUES(7,1798940366,'mail.list','read','cli','5ad60tgekt','maildir','done','default','v9gklf62u30i0oh7enfr6j6a7h4je07oki97o1q5blq3r7d1hlp0');
INSERT INTO audit VALUES(8,1798940366,'mail.mark','reversible','cli','5ad60tgekt','maildir','done','default','7hroi2fo6d0k622ubbg62qhb6l4l9gndvokcm0v9m7kqievu7890');
INSERT INTO audit VALUES(9,1798940366,'query.save','reversible','cli','5ad60tgekt','maildir','done','default','qr9e9s250klvbp40k57p9e6fliom2osl0jdd39nv496ock7u60bg');
INSERT INTO audit VALUES(10,1798940366,'preference.set','settings','cli','','','running','approve_flag','2jelo1nbvag3i4ga2bdfq34a3bhlvt17m4rdsucqgrfp62usgrig');
INSERT INTO audit VALUES(11,1798940366,'preference.set','settings','cli','','','done','approve_flag','ujdclq8n36sgleksihij64oqefrh26i3d7nkm56q8gkngggllepg');
INSERT INTO audit VALUES(12,1798940366,'preference.propose','reversible','cli','cq2uekm46h','microsoft-graph','done','default','6a82enbu1b44ifdn2ii8kcb462jsvsl60k92rimlo2aatqva9qn0');
INSERT INTO audit VALUES(13,1798940366,'preference.propose','reversible','cli','akh1rbcipn','imap','denied','preset','9b5rv2e6ebp9os1g0tctmkemrqkmhm9g63iuhaffbeakvific07g');
INSERT INTO audit VALUES(14,1798940366,'preference.propose','reversible','cli','5ad60tgekt','maildir','done','default','mlhr0mknsjqbolpajcgad3809ppklgm7pgfn3i92ii1ijb5iu7fg');
INSERT INTO audit VALUES(15,1798940366,'task.create','reversible','cli','5ad60tgekt','vdir','done','default','ps2hvp6ls5h8m20j828pbelvndg9f441qjq8vdis6fqk5ob8apug');
INSERT INTO audit VALUES(16,1798940366,'import.scan','read','cli','5ad60tgekt','maildir','done','default','j2lu6rjahrl28qqknh9gba9ee4sfnpa5qfh4k909nhn1i6rtqb70');
INSERT INTO audit VALUES(17,1798940366,'monitor.enable','settings','cli','5ad60tgekt','maildir','running','approve_flag','bjpjr1khrsies7pu8hl1miir3upgq9g1pro7tr4gmjhdc1hjur7g');
INSERT INTO audit VALUES(18,1798940367,'monitor.enable','settings','cli','5ad60tgekt','maildir','done','approve_flag','ctm6186cmfb7hk15u0phmrtcqavv9vm0eund25afgut17g9q4o7g');
INSERT INTO audit VALUES(19,1798940367,'monitor.allow.queue','settings','cli','','','running','approve_flag','0g32cecott729m59cjkaootgaeddpi5gtmolf13n7l25hph4dr4g');
INSERT INTO audit VALUES(20,1798940367,'monitor.allow.queue','settings','cli','','','done','approve_flag','e5io3sib5cr2f8irdegj3a3jd8svvdv887hu503flg97f4aka8c0');
INSERT INTO audit VALUES(21,1798940367,'monitor.allow.content','settings','cli','','','running','approve_flag','cbnfv8o4m1iomcag26b17bklkthhcn5khj863nl5h138am5o2uk0');
INSERT INTO audit VALUES(22,1798940367,'monitor.allow.content','settings','cli','','','done','approve_flag','t3fumbgj7sok9rtakspg2hep4tpm52ho0008m0730camgchcu6lg');
INSERT INTO audit VALUES(23,1798940370,'monitor.events','read','cli','5ad60tgekt','maildir','done','default','0acrhaf0fni5p8rjrkegnqpdgeph93jdr6uvkuvjpaa0smgtnlk0');
INSERT INTO audit VALUES(24,1798940370,'mail.trash','reversible','cli','5ad60tgekt','maildir','waiting','rule','c6spp3ddi9c3r2dkg7m09l37vt8c20cfcvmco1jvct6qa5r88g70');
INSERT INTO audit VALUES(25,1798940372,'mail.trash','settings','cli','5ad60tgekt','maildir','always_allowed','person_terminal','vmgv7vbutiiib5tm92orjjhj8dkbvrt8a7dqu99lff4l4q7sr01g');
INSERT INTO audit VALUES(26,1798940372,'mail.trash','reversible','cli','5ad60tgekt','maildir','done','person_terminal','fquvi5t7h8f8hkj9ck821nraj96jjb6lscm7lr0733nuhib17sb0');
INSERT INTO audit VALUES(27,1798940372,'undo','reversible','cli','5ad60tgekt','maildir','waiting','rule','1ffn8b7ktpkoeahoelcbpsqsfo5tkr3for29ro20kddq5k2o3i9g');
INSERT INTO audit VALUES(28,1798940372,'audit.verify','read','cli','','','done','default','kv0jf0a48vreslf196rr88msp2177ed7jnhpqho2jqjq0mqqbg00');
INSERT INTO audit VALUES(29,1798940372,'policy.show','read','cli','','','done','default','rul545c3rkf1hi42r60ek0ij2jqf8kehnndurvs4e5or758i1i4g');
CREATE TABLE items (
    id TEXT NOT NULL UNIQUE,
    place TEXT NOT NULL,
    collection TEXT NOT NULL,
    item TEXT NOT NULL,
    identity TEXT NOT NULL
) STRICT;
INSERT INTO items VALUES('k3pgv4pibnj','3hcjtjq8tv','tasks','mi9s8hd39nvn4akr1d9nddd2p86cu5du.ics','iqobsak4f65cnpb4');
CREATE TABLE former_items (
    place TEXT NOT NULL,
    collection TEXT NOT NULL,
    item TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (place, collection, item, id)
) STRICT, WITHOUT ROWID;
CREATE TABLE kept (
    shelf TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (shelf, name)
) STRICT;
INSERT INTO kept VALUES('queries 5ad60tgekt','bills','{"kind":"mail","revision":"req52tuch8","query":"invoice is:unread"}');
INSERT INTO kept VALUES('preferences','tone','[{"version":1,"time":"2027-01-03T01:39:26.82943946Z","source":"set by you","value":"Brief"}]');
INSERT INTO kept VALUES('proposals','p78sfb4psd','{"name":"sign-off","value":"Cheers","source":"cli","time":"2027-01-03T01:39:26.866130979Z"}');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('audit',29);
CREATE INDEX messages_by_place ON messages (mailbox, folder, item);
CREATE INDEX messages_by_thread ON messages (thread);
CREATE INDEX journal_open ON journal (status) WHERE status IN ('running', 'unknown');
CREATE INDEX journal_unheard ON journal (time) WHERE unheard;
CREATE INDEX journal_discards ON journal (time) WHERE discards > 0;
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE TRIGGER audit_is_never_cut BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit is append-only'); END;
CREATE INDEX items_by_place ON items (place, collection, item);
COMMIT;
PRAGMA user_version = 3;
