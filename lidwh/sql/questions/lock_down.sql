-- Leaves a connection able to read its allowed_directories and to spill, and to do nothing else.
set max_temp_directory_size = '4GB';
set memory_limit = '1GB';
set autoinstall_known_extensions = false;
set autoload_known_extensions = false;
set enable_external_access = false;
set lock_configuration = true;
